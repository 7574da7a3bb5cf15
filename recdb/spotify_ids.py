"""Spotify's ids as people paste them: bare, as URIs or as links."""

import pyarrow as pa
import pyarrow.compute as pc

ID_LENGTH = 22


def uris_of(texts: pa.Array, kind: str) -> pa.Array:
    """Each text as the URI of a track, an artist or a playlist; null where it names none."""
    prefix = f"spotify:{kind}:"
    # Nearly every file has one plain form, and a regular expression would take longer than reading it.
    ids = pc.utf8_slice_codeunits(texts, len(prefix)) if pc.all(pc.starts_with(texts, prefix)).as_py() else texts
    if not _are_bare(ids):
        uri = rf"spotify:(?:user:[^:]+:)?{kind}:"
        link = rf"(?:https?://)?(?:open|play|api)\.spotify\.com/(?:[^/?#]+/)*{kind}s?/"
        # Of a track's artists, the first counts.
        others = "(?:[,;].*)?" * (kind == "artist")
        pattern = rf"^\s*'?(?i:{uri}|{link})?(?P<id>[0-9A-Za-z]{{{ID_LENGTH}}})(?:[/?#]\S*)?{others}\s*$"
        ids = pc.struct_field(pc.extract_regex(texts, pattern), "id")
    return pc.binary_join_element_wise(prefix, ids, "")


def _are_bare(ids: pa.Array) -> bool:
    if not pc.all(pc.equal(pc.binary_length(ids), ID_LENGTH)).as_py():
        return False
    # Python tests all the bytes in a tenth of the time that Arrow takes for each text.
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(ids) - ids.null_count], ids.drop_null()), "")
    return joined.cast(pa.binary())[0].as_py().isalnum()


def id_of(uri: str) -> str:
    return uri.rpartition(":")[2]
