-- A ranking in the form of recdb_lists, which recdb_rows reads. Levels take 12 bits where scores take 32.
-- The argument is pasted in several times, so give it a column and not a call.
CREATE MACRO recdb_pack(ranking) AS {
    'track_ids': ranking.track_ids,
    'best_score': ranking.scores[1],
    'levels': list_transform(
        ranking.scores,
        lambda _score: if(_score > 0, least(round(256 * log2(ranking.scores[1] / _score)), 4094), 4095)::USMALLINT
    )
};
