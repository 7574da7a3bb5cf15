"""A local stand-in for Spotify's Web API, after its documentation."""

import json
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from support import uri

CLIENT_ID, SECRET = "the-client-id", "the-client-secret"
BASIC = b64encode(f"{CLIENT_ID}:{SECRET}".encode()).decode()
BATCHES = {"audio-features": 100, "tracks": 50, "artists": 50}


def error(status, message, headers=None, **more):
    return status, {"error": {"status": status, "message": message, **more}}, headers or {}


class Spotify(ThreadingHTTPServer):
    """Ids are numbers, and those that end in 7 are unknown. `faults` has replies that replace the nth request's."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.is_newer, self.closed, self.faults = False, set(), {}
        self.playlists, self.owners = {}, {}
        self.tokens, self.requests, self.answered, self.clips = [], 0, [], []

    def track(self, number, relinked=False):
        own = uri(number + 500_000 * relinked)
        found = {
            "type": "track",
            "id": own[-22:],
            "uri": own,
            "name": f"Track {number}",
            "duration_ms": 180_000,
            "preview_url": f"{self.url}/clip/{number}" if number % 2 else None,
            "album": {"type": "album", "uri": uri(number // 5, "album"), "name": f"Album {number // 5}"},
            "artists": [{"type": "artist", "uri": uri(number // 10, "artist"), "name": f"Artist {number // 10}"}],
        }
        older = {"popularity": number % 100} | ({"linked_from": {"uri": uri(number)}} if relinked else {})
        return found | ({} if self.is_newer else older)

    def catalogue(self, kind, number):
        if number % 10 == 7:
            return None
        if kind == "tracks":
            return self.track(number, relinked=number % 10 == 3)
        if kind == "artists":
            return {"type": "artist", "uri": uri(number, "artist"), "name": f"Artist {number}", "genres": ["pop"]}
        return {"type": "audio_features", "uri": uri(number), "acousticness": 0.5, "danceability": number % 8 / 8}

    def page(self, path, items, query):
        start, size = int(query.get("offset", 0)), min(int(query.get("limit", 50)), 50)
        following = f"{self.url}/v1/{path}?offset={start + size}&limit={size}" if start + size < len(items) else None
        return {"items": items[start : start + size], "next": following, "offset": start, "total": len(items)}

    def answer(self, parts, query):
        kind, contents = parts[0], "items" if self.is_newer else "tracks"
        if kind in self.closed or ("ids" in query and self.is_newer):
            return error(403, "Forbidden")
        if "ids" in query:
            ids = query["ids"].split(",")
            if len(ids) > BATCHES[kind]:
                return error(400, "Too many ids requested")
            return 200, {kind.replace("-", "_"): [self.catalogue(kind, int(found)) for found in ids]}, {}
        if kind in BATCHES and (found := self.catalogue(kind, int(parts[1]))):
            return 200, found, {}
        if kind == "users" and parts[1] in self.owners.values():
            listed = [None, *({"id": found, "owner": {"id": self.owners.get(found)}} for found in self.playlists)]
            return 200, self.page("/".join(parts), listed, query), {}
        if kind == "playlists" and parts[1] in self.playlists and parts[2:] in ([], [contents]):
            key = "item" if self.is_newer else "track"
            items = [{"added_by": {"id": "someone"}, key: track} for track in self.playlists[parts[1]]]
            page = self.page(f"playlists/{parts[1]}/{contents}", items, query)
            details = {"name": f"List {int(parts[1])}", "followers": {"total": 12}}
            return 200, page if parts[2:] else details | ({} if self.is_newer else {contents: page}), {}
        return error(404, "Resource not found")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Authorization"] != f"Basic {BASIC}":
            return self.reply(400, {"error": "invalid_client", "error_description": self.headers["Authorization"]}, {})
        self.server.tokens.append(f"the-token-{len(self.server.tokens)}")
        return self.reply(200, {"access_token": self.server.tokens[-1], "token_type": "Bearer", "expires_in": 3600}, {})

    def do_GET(self):
        server, link = self.server, urlsplit(self.path)
        if link.path.startswith("/clip/"):
            server.clips.append((link.path, self.headers["Authorization"]))
            return self.reply(200, link.path.encode(), {})
        server.requests += 1
        if fault := server.faults.get(server.requests):
            return self.reply(*(fault() if callable(fault) else fault))
        if self.headers["Authorization"] != f"Bearer {server.tokens[-1]}":
            return self.reply(*error(401, "The access token expired"))
        parts = link.path.strip("/").split("/")[1:]
        query = {name: values[0] for name, values in parse_qs(link.query).items()}
        reply = server.answer(parts, query)
        if reply[0] == 200:
            ids = query["ids"].split(",") if "ids" in query else ["/".join([*parts[1:], query.get("offset", "")])]
            server.answered += [(parts[0], found.strip("/")) for found in ids]
        return self.reply(*reply)

    def reply(self, status, body, headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
