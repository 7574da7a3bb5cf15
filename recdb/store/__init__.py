"""The database file: opening it, its format, and the SQL that runs on it."""
