"""An evaluation's results for people: in words, in charts and as a page."""
