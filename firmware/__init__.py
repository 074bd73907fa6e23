"""The firmware's sources. They are a package so that an installed Wakelamp can build them."""
