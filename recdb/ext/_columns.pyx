# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Some attributes of many objects as the buffers of Arrow arrays, in one pass, while each object is in the cache."""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE, PyByteArray_Resize
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy


@cython.final
cdef class Column:
    cdef str attribute
    cdef bint is_text
    cdef bytearray validity, numbers, text
    cdef int64_t size

    def __init__(self, str attribute, bint is_text, Py_ssize_t count):
        self.attribute, self.is_text = attribute, is_text
        self.validity, self.numbers, self.text = bytearray(count // 8 + 1), bytearray(8 * count + 8), bytearray()
        # Unlike the constructor, this leaves the pages untouched until they are needed.
        PyByteArray_Resize(self.text, 40 * count * is_text)

    cdef inline int add(self, Py_ssize_t row, object value) except -1:
        cdef int64_t *numbers = <int64_t *>PyByteArray_AS_STRING(self.numbers)
        cdef Py_ssize_t length
        cdef const char *encoded
        if value is not None:
            (<uint8_t *>PyByteArray_AS_STRING(self.validity))[row // 8] |= 1 << (row % 8)
            if self.is_text:
                encoded = PyUnicode_AsUTF8AndSize(value, &length)
                if self.size + length > PyByteArray_GET_SIZE(self.text):
                    PyByteArray_Resize(self.text, 2 * (self.size + length))
                memcpy(PyByteArray_AS_STRING(self.text) + self.size, encoded, length)
                self.size += length
            else:
                numbers[row] = value
        if self.is_text:
            numbers[row + 1] = self.size
        return 0


def column_buffers(list rows, list attributes, list is_text, bint consume):
    """For each attribute, the validity bits and either 64-bit integers, or 64-bit offsets and the bytes of text."""
    cdef list columns = [Column(attribute, text, len(rows)) for attribute, text in zip(attributes, is_text)]
    cdef Column column
    cdef Py_ssize_t row
    for row in range(len(rows)):
        found = rows[row]
        for column in columns:
            column.add(row, getattr(found, column.attribute))
        if consume:
            rows[row] = None
    return [(column.validity, column.numbers, column.text)[: 2 + column.is_text] for column in columns]
