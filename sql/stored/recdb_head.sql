-- The first n tracks of a row of recdb_lists.
CREATE OR REPLACE MACRO recdb_head(stored, n) AS {
    'track_ids': stored.track_ids[:n::BIGINT],
    'best_score': stored.best_score,
    'levels': stored.levels[:n::BIGINT]
};
