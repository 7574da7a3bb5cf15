-- One row per track, with the fields that an MPD entry has.
CREATE TEMP TABLE described_tracks AS
SELECT track_id, track_uri, track_name, artist_uri, artist_name, album_uri, album_name, duration_ms
FROM tracks
LEFT JOIN artists USING (artist_id)
LEFT JOIN albums USING (album_id);
