"""The one path from seeds to a list: candidates, ensemble, boosts and the final cut.

A ranking is a playlist-track matrix of scores whose rows run from best to worst.
"""
