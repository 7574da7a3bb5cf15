-- One row per track of a list in the form of recdb_lists, with its names.
-- A level is 1/256 of a halving below the best score; the last level stands for 0.
-- Tables are named with their schema, or a caller's own WITH tracks AS ... would take their place.
CREATE OR REPLACE MACRO recdb_rows(list) AS TABLE
SELECT
    _entry._rank::INTEGER AS rank,
    _track.track_uri,
    _track.track_name,
    _artist.artist_name,
    _album.album_name,
    CASE WHEN _entry._level = 4095 THEN 0 ELSE _entry._best * pow(2, _entry._level / -256) END::FLOAT AS score
FROM (
    SELECT
        generate_subscripts(_list.track_ids, 1) AS _rank,
        unnest(_list.track_ids) AS _track_id,
        unnest(_list.levels) AS _level,
        _list.best_score AS _best
    FROM (SELECT list AS _list)
) AS _entry
JOIN main.tracks AS _track ON _track.track_id = _entry._track_id
LEFT JOIN main.artists AS _artist ON _artist.artist_id = _track.artist_id
LEFT JOIN main.albums AS _album ON _album.album_id = _track.album_id
ORDER BY _entry._rank;
