"""Labelled ten-second clips of synthetic voices, as audio that people and other programs can use.

`wakelamp train` makes its own scenes as it goes, in mel power, and needs none of these.
"""
