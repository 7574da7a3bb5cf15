"""Spotify's ids as people paste them: bare, as URIs or as links."""

import pyarrow as pa
import pyarrow.compute as pc

ID_LENGTH = 22


def uris_of(texts: pa.Array, kind: str) -> pa.Array:
    """Each text as the URI of a track, an artist or a playlist; null where it names none."""
    prefix = f"spotify:{kind}:"
    # Nearly every file has one plain form, and a regular expression would take longer than reading it.
    ids = pc.utf8_slice_codeunits(texts, len(prefix)) if pc.all(pc.starts_with(texts, prefix)).as_py() else texts
    if not pc.all(pc.and_(pc.equal(pc.binary_length(ids), ID_LENGTH), pc.ascii_is_alnum(ids))).as_py():
        uri = rf"spotify:(?:user:[^:]+:)?{kind}:"
        link = rf"(?:https?://)?(?:open|play|api)\.spotify\.com/(?:[^/?#]+/)*{kind}s?/"
        pattern = rf"^\s*'?(?i:{uri}|{link})?(?P<id>[0-9A-Za-z]{{{ID_LENGTH}}})(?:[/?#]\S*)?\s*$"
        ids = pc.struct_field(pc.extract_regex(texts, pattern), "id")
    return pc.binary_join_element_wise(prefix, ids, "")


def id_of(uri: str) -> str:
    return uri.rpartition(":")[2]
