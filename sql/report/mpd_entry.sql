-- An entry as the MPD writes it, for a row of described_tracks.
CREATE TEMP MACRO mpd_entry(pos, track) AS {
    'pos': pos,
    'track_uri': track.track_uri,
    'track_name': track.track_name,
    'artist_uri': track.artist_uri,
    'artist_name': track.artist_name,
    'album_uri': track.album_uri,
    'album_name': track.album_name,
    'duration_ms': track.duration_ms
};
