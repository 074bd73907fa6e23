"""The page that `wakelamp web` serves: its files, and the Python that runs in it."""
