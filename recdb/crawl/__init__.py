"""Asking Spotify's Web API, with the user's own credentials and only on their command."""
