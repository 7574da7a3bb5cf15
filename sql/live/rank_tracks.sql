-- The one ranking path: a method's n best tracks for a value of playlist_seeds.seeds.
CREATE MACRO rank_tracks(seeds, method, n) AS
top_tracks(
    CASE
        WHEN method = 'rerank' THEN rerank(seeds)
        WHEN method = 'paper' THEN album_boost(tail_boost(gap_boost(ensemble(seeds))))
        ELSE candidates(seeds, method)
    END,
    n
);
