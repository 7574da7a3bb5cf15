"""The learned re-ranker: candidates from several models, described by features and ordered by a small network."""
