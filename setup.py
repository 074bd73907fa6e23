"""Builds the engine as an extension and as WebAssembly; pyproject.toml has no keys for those."""

from runpy import run_path

from setuptools import setup
from setuptools.command.build import build


class Build(build):
    sub_commands = (*build.sub_commands, ("build_webassembly", None))


setup(
    cffi_modules=["host_tools/extension/build.py:builder"],
    cmdclass={
        "build": Build,
        "build_webassembly": run_path("host_tools/webassembly/build.py")["BuildWebAssembly"],
    },
    # cffi keeps to Python's stable ABI, so one wheel serves every later version.
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
