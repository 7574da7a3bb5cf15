import shutil
import sys
from pathlib import Path

# From the checkout's root, `import recdb` would find the source, which has no compiled kernel.
ROOT = Path(__file__).resolve().parent.parent
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]

import pytest  # noqa: E402

import recdb  # noqa: E402
from recdb.synthetic.mpd import write_mpd  # noqa: E402


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RECDB_DB", raising=False)


@pytest.fixture(scope="session")
def mpd(tmp_path_factory):
    """300 synthetic playlists and 100 challenge playlists."""
    folder = tmp_path_factory.mktemp("mpd")
    write_mpd(folder, 300)
    return folder


@pytest.fixture(scope="session")
def built(mpd, tmp_path_factory):
    """A database with every list stored. Tests share it, so they only read it."""
    path = tmp_path_factory.mktemp("built") / "recdb.duckdb"
    recdb.load(mpd, path)
    recdb.build(path, method="paper")
    return path


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    """A database that is just large enough for the default method, the re-ranker. Tests only read it."""
    folder = tmp_path_factory.mktemp("learned")
    write_mpd(folder / "mpd", 900, seed=1)
    recdb.load(folder / "mpd", folder / "recdb.duckdb")
    recdb.build(folder / "recdb.duckdb")
    return folder / "recdb.duckdb"


@pytest.fixture
def db(built, tmp_path):
    """The test's own copy of `built`, under the default name in its folder."""
    shutil.copytree(built.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / built.name
