"""Saving the preview clips that a reply offers."""

from pathlib import Path
from urllib.parse import urlsplit

import requests

from recdb.crawl.api import TIMEOUT_SECONDS, Api
from recdb.files import replacing

LARGEST_CLIP = 8 * 2**20
CLIP_HOSTS = (".scdn.co", ".spotifycdn.com")


def save_preview(api: Api, url: str, file: Path) -> bool:
    """Whether the clip is now there. The request carries no token, and goes only to the API's own kind of host."""
    link = urlsplit(url)
    if api.own_server:
        allowed = link[:2] == urlsplit(api.own_server)[:2]
    else:
        allowed = link.scheme == "https" and (link.hostname or "").endswith(CLIP_HOSTS)
    if not allowed:
        return False
    try:
        with api.session.get(url, timeout=TIMEOUT_SECONDS, stream=True, allow_redirects=False) as reply:
            clip = bytearray()
            for piece in reply.iter_content(2**16) if reply.status_code == 200 else ():
                clip += piece
                if len(clip) > LARGEST_CLIP:
                    return False
    except requests.RequestException:
        return False
    if clip:
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as scratch:
            scratch.write_bytes(clip)
    return bool(clip)
