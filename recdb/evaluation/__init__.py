"""Measuring methods on masked playlists, or on known answers."""
