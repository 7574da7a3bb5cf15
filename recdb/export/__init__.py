"""Lists out, as files."""
