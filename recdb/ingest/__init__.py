"""Files in, tables out. Every reader yields the same kind of batch."""
