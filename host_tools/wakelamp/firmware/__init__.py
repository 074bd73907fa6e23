"""From a lamp to C source, to a UF2 file, or to a folder for other firmware."""
