"""PlatformIO's build script: the generated C, the program, its UF2 file, and the upload."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from SCons.Script import DefaultEnvironment

from wakelamp.errors import InputError
from wakelamp.firmware import uf2

CPU = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
PROFILED = ["wl_spectrum_step", "wl_cepstrum_step", "wl_network_step"]  # see profile.c
BOARD = "boards/xiao_nrf52840"
LINKER_SCRIPT = f"firmware/{BOARD}/memory.ld"


def generated_folder() -> str:
    """`wakelamp build` brings its own lamp. A plain `pio run` takes the project folder's."""
    if given := os.environ.get("WAKELAMP_GENERATED"):
        return given
    from wakelamp.firmware import generate
    from wakelamp.lamp.definition import resolve

    folder = Path(DefaultEnvironment().subst("$PROJECT_WORKSPACE_DIR"), "generated")
    try:
        generate.write(resolve(), folder)
    except InputError as error:
        sys.exit(str(error))
    return str(folder)


def write_uf2(target: Any, source: Any, env: Any) -> None:  # noqa: ARG001 - SCons names them all
    Path(str(target[0])).write_bytes(uf2.pack(Path(str(source[0])).read_bytes()))


def upload(target: Any, source: Any, env: Any) -> int:  # noqa: ARG001
    """`upload_port` may be a serial port or the bootloader's drive."""
    command = [env.subst("$PYTHONEXE"), "-m", "wakelamp", "flash", str(source[0])]
    if place := env.get("UPLOAD_PORT"):
        command += ["--drive" if Path(place).is_dir() else "--port", place]
    flags = shlex.split(" ".join(env.get("UPLOAD_FLAGS", [])))
    return subprocess.run([*command, *flags], check=False).returncode


env = DefaultEnvironment()
env.Replace(
    AR="arm-none-eabi-ar",
    CC="arm-none-eabi-gcc",
    CXX="arm-none-eabi-g++",
    RANLIB="arm-none-eabi-ranlib",
    PROGNAME="firmware",
    PROGSUFFIX=".elf",
)
env.Append(
    # Fused multiply-adds would give other bits than the host's.
    CCFLAGS=[*CPU, "-std=c11", "-O2", "-g", "-ffp-contract=off", "-Wall", "-Wextra"],
    CFLAGS=["-ffunction-sections", "-fdata-sections"],
    CPPPATH=[f"$PROJECT_SRC_DIR/{folder}" for folder in ("engine", "lamp", "usb", BOARD)],
    LINKFLAGS=[*CPU, "-nostartfiles", "-Wl,--gc-sections", "-T", LINKER_SCRIPT],
)
env.Append(LINKFLAGS=[f"-Wl,--wrap={name}" for name in PROFILED])
env.BuildSources("$BUILD_DIR/generated", generated_folder())

program = env.BuildProgram()
env.Depends(program, f"$PROJECT_DIR/{LINKER_SCRIPT}")
binary = env.Command(
    "$BUILD_DIR/firmware.bin",
    program,
    env.VerboseAction("arm-none-eabi-objcopy -O binary $SOURCE $TARGET", "Writing $TARGET"),
)
flashable = env.Command(
    "$BUILD_DIR/firmware.uf2", binary, env.VerboseAction(write_uf2, "Writing $TARGET")
)
env.AddPlatformTarget("upload", flashable, env.VerboseAction(upload, "Flashing $SOURCE"), "Upload")
env.Default(env.Alias("buildprog", flashable))
