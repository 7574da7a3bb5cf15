"""spotipy, with recdb's own waiting, retries and errors. Credentials and tokens stay in memory."""

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

import requests
from spotipy import MemoryCacheHandler, Spotify, SpotifyClientCredentials, SpotifyException, SpotifyOauthError

from recdb.errors import RecdbError
from recdb.progress import Progress

CREDENTIALS = ("SPOTIPY_CLIENT_ID", "SPOTIPY_CLIENT_SECRET")
API_URL, TOKEN_URL = "RECDB_SPOTIFY_API_URL", "RECDB_SPOTIFY_TOKEN_URL"
TIMEOUT_SECONDS = 20
PAUSES_AFTER_FAILURES = (1, 4, 15)
# A burst limit lifts within seconds. A longer wait means that the quota is spent.
LONGEST_WAIT, MOST_WAITS, UNSTATED_WAIT = 600, 10, 5
KEPT = "What was fetched is kept, and the same command goes on from there."
NOTICE = (
    "This asks Spotify's Web API with your credentials. Spotify's Developer Policy restricts training models on its "
    "content; check that your use is allowed."
)


class RefusedError(Exception):
    """The API has no such thing, or does not give it to this app."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Api:
    def __init__(self, session: requests.Session, progress: Progress) -> None:
        if missing := [name for name in CREDENTIALS if not os.environ.get(name)]:
            raise RecdbError(
                f"Crawling needs your own Spotify app. Set {' and '.join(missing)}, or use `recdb import-features`."
            )
        # spotipy would write the token to ./.cache. With a session of its own, it would sleep out any Retry-After.
        self._tokens, self.session, self._progress = MemoryCacheHandler(), session, progress
        options = {"requests_session": session, "requests_timeout": TIMEOUT_SECONDS}
        credentials = SpotifyClientCredentials(cache_handler=self._tokens, **options)
        self._client = Spotify(auth_manager=credentials, **options)
        self.own_server = os.environ.get(API_URL)
        if self.own_server:
            self._client.prefix = self.own_server.rstrip("/") + "/"
            # Whoever names another server never means to call Spotify as well.
            fallback = requests.compat.urljoin(self.own_server, "/api/token")
            credentials.OAUTH_TOKEN_URL = os.environ.get(TOKEN_URL) or fallback

    def ask(self, call: Callable[[Spotify], Any], about: str = "") -> Any:
        """What the call returns. It raises RefusedError, or a RecdbError if the crawl has to stop."""
        pauses, waits, renewed = list(PAUSES_AFTER_FAILURES), 0, False
        while True:
            try:
                with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                    if (answer := call(self._client)) is not None:
                        return answer
                fault = "its reply was not JSON"
            except SpotifyOauthError as error:
                if error.error in ("invalid_client", "invalid_request", "unauthorized_client"):
                    remedy = f"Check {' and '.join(CREDENTIALS)}."
                    raise RecdbError(f"Spotify refused the credentials ({error.error}). {remedy}") from None
                fault = "it gave no token"
            except SpotifyException as error:
                if error.http_status == 429:
                    waits += 1
                    self._wait(error, waits)
                    continue
                if error.http_status == 401 and not renewed:
                    self._tokens.token_info, renewed = None, True
                    continue
                if error.http_status == 401:
                    raise RecdbError(f"Spotify refused a new token too. Check your app's settings. {KEPT}") from None
                if error.http_status in (400, 403, 404, 410):
                    raise RefusedError(error.http_status) from None
                fault = f"status {error.http_status}"
            except requests.RequestException as error:
                # Only its kind, since its text can quote a header.
                fault = type(error).__name__
            except (TypeError, KeyError, AttributeError):
                # spotipy reads into replies without checking them.
                fault = "its reply was not in the documented form"
            if not pauses:
                raise RecdbError(f"Spotify did not answer{about} ({fault}). {KEPT}")
            time.sleep(pauses.pop(0))

    def _wait(self, error: SpotifyException, waits: int) -> None:
        stated = str(error.headers.get("Retry-After", "")).strip()
        seconds = min(int(stated), 10**7) if stated.isdecimal() else None
        if error.reason == "QUOTA_EXCEEDED" or (seconds or 0) > LONGEST_WAIT or waits > MOST_WAITS:
            when = (
                f"after {datetime.now(UTC) + timedelta(seconds=seconds + 60):%Y-%m-%d %H:%M} UTC"
                if seconds
                else "later"
            )
            raise RecdbError(f"The app's quota is spent. {KEPT} Run it again {when}.") from None
        seconds = UNSTATED_WAIT * waits if seconds is None else seconds
        self._progress.note(f"Spotify asks for a pause of {seconds} s.")
        time.sleep(seconds)


@contextmanager
def open_api(progress: Progress) -> Iterator[Api]:
    # spotipy logs the secret and the token for debugging, and each refusal as an error.
    loggers = {logger: logger.disabled for logger in map(logging.getLogger, ("spotipy.client", "spotipy.oauth2"))}
    try:
        for logger in loggers:
            logger.disabled = True
        with requests.Session() as session:
            api = Api(session, progress)
            progress.note(NOTICE)
            yield api
    finally:
        for logger, disabled in loggers.items():
            logger.disabled = disabled
