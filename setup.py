"""Builds the engine as an extension; pyproject.toml has no key for cffi."""

from setuptools import setup

setup(cffi_modules=["host_tools/extension/build.py:builder"])
