"""A made-up corpus in the form of the MPD, which may not be redistributed."""
