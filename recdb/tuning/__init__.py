"""Searching for better parameters on the user's own corpus."""
