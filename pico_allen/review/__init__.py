"""A review in one SQLite file: its studies, and search by role."""
