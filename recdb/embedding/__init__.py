"""Pugatschewski, Köllmer and Kruspe's embeddings of tracks, tags and playlists, and playlists generated from them."""
