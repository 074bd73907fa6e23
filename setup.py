"""Builds the engine as an extension; pyproject.toml has no key for cffi."""

from setuptools import setup

setup(
    cffi_modules=["host_tools/extension/build.py:builder"],
    # cffi keeps to Python's stable ABI, so one wheel serves every later version.
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
