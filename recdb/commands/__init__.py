"""The commands. Each parses, calls the library and prints: results to stdout, progress to stderr."""
