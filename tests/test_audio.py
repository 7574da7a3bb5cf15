from pathlib import Path

import av
import numpy as np
import pytest
from support import playlist, rows, run, uri, write

import recdb
from recdb.audio import importer, storing

RATE = 16_000
VECTORS = "SELECT track_uri, vector FROM audio_vectors JOIN tracks USING (track_id) ORDER BY ALL"


def music(name, pitch, seed=0, **tags):
    """Two seconds of a pulsing tone over faint noise."""
    time = np.arange(2 * RATE) / RATE
    samples = np.sin(2 * np.pi * pitch * time) * (0.5 + 0.3 * np.sin(20 * time))
    samples += np.random.default_rng(seed).normal(0, 0.01, len(time))
    frame = av.AudioFrame.from_ndarray(np.int16(samples[None] * 30_000), "s16", "mono")
    frame.sample_rate = RATE
    Path("music").mkdir(exist_ok=True)
    with av.open(f"music/{name}", "w") as container:
        container.metadata.update(tags)
        stream = container.add_stream(container.default_audio_codec, RATE, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])


def test_files_are_matched_by_id_tags_or_name_or_become_new_tracks():
    recdb.load(write("a.json", [playlist(0, [1, 2, 3]), playlist(1, [1, 14])]))
    music(f"{uri(1)[-22:]}.mp3", 200)
    music("x.flac", 400, title="TRACK 2", artist="artist 0")
    music("07 - Artist 0 - Track 3.wav", 800)
    music("demo.m4a", 1600, title="Demo", artist="ARTIST 1")
    Path("music/broken.mp3").write_bytes(b"not music")
    Path("music/cover.jpg").write_bytes(b"")

    result = run("import-audio", "music")

    assert "4 files, with 1 new track; 1 could not be read" in result.stdout and "broken.mp3" in result.stderr
    described = (
        "SELECT track_name, artist_uri FROM audio_vectors JOIN tracks USING (track_id) JOIN artists USING (artist_id)"
    )
    assert sorted(rows(described)) == [
        ("Demo", uri(1, "artist")),
        *((f"Track {n}", uri(0, "artist")) for n in (1, 2, 3)),
    ]
    assert [np.linalg.norm(vector) for _, vector in rows(VECTORS)] == pytest.approx([1] * 4)


def test_a_new_track_is_placed_by_its_sound_alone():
    tracks = [{"track_uri": uri(track)} for track in range(12)]
    recdb.load(write("a.json", [{"pid": pid, "tracks": tracks[pid % 2 :: 2]} for pid in range(6)]))
    for track in range(12):
        music(f"{uri(track)[-22:]}.wav", (200, 2000)[track % 2], seed=track)
    music("Me - Mine.wav", 2000, seed=99)
    recdb.import_audio("music")
    assert recdb.embed(model="features").inputs["audio"] == 13
    found = rows("SELECT track_uri[15:]::INTEGER % 2 FROM generate_playlist(['Me - Mine'], [], 5, model := 'features')")
    assert found == [(1,)] * 5


def test_a_stopped_import_resumes_and_the_codebook_settles(monkeypatch):
    monkeypatch.setattr(importer, "FILES_PER_TRANSACTION", 2)
    monkeypatch.setattr(storing, "CODEBOOK_TRACKS", 4)
    for number in range(6):
        music(f"{number}.wav", 200 * (number + 1))
    recdb.import_audio("music", "whole.duckdb", threads=1)
    real, calls = storing.store_clips, []

    def stop_the_second_time(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(storing, "store_clips", stop_the_second_time)
    with pytest.raises(KeyboardInterrupt):
        recdb.import_audio("music")
    report = recdb.import_audio("music")
    assert (report.known, report.files) == (2, 4) and rows(VECTORS) == rows(VECTORS, "whole.duckdb")
    assert rows("SELECT is_final, (SELECT count(*) FROM recdb_audio_frames) FROM recdb_codebook") == [(True, 0)]


def test_a_folder_without_music():
    with pytest.raises(recdb.RecdbError, match="no music file"):
        recdb.import_audio(".")
