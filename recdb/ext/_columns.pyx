# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""One attribute of many objects as the buffers of an Arrow string array."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport INT32_MAX, int32_t, uint8_t
from libc.string cimport memcpy


def text_buffers(list rows, str attribute):
    """The validity bits, offsets and bytes. Each value must be text or None."""
    cdef Py_ssize_t count = len(rows), size = 0, length, row
    validity, offsets, text = bytearray(count // 8 + 1), bytearray(4 * count + 4), bytearray(32 * count)
    cdef uint8_t *valid = validity
    cdef int32_t *ends = <int32_t *><char *>offsets
    cdef const char *encoded
    for row in range(count):
        value = getattr(rows[row], attribute)
        if value is not None:
            encoded = PyUnicode_AsUTF8AndSize(value, &length)
            if size + length > INT32_MAX:
                raise OverflowError("more than 2 GiB of text in one column")
            if size + length > len(text):
                text.extend(bytes(size + length))
            memcpy(<char *>text + size, encoded, length)
            size += length
            valid[row // 8] |= 1 << (row % 8)
        ends[row + 1] = <int32_t>size
    return validity, offsets, text
