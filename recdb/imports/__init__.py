"""Audio features and genres from files: outside data about tracks and artists, whether or not they are loaded."""
