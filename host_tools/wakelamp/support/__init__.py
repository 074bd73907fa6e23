"""Files, tables, text and other programs. Nothing here knows of speech or lamps."""
