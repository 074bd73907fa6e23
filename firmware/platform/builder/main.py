"""PlatformIO's build script: the program, the lamp's files that hold it, and the upload."""

import os
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from SCons.Script import DefaultEnvironment

CPU = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
PROFILED = ["wl_spectrum_step", "wl_cepstrum_step", "wl_network_step"]  # see profile.c
HEADER_FOLDERS = ["engine", "lamp", "storage", "teaching", "usb"]
# These run seldom or briefly, so they are compiled for size. The grammar's compiler is not among
# them: the lamp is deaf while it runs, as when the name switch is turned.
SMALL = ["storage/*", "teaching/*", "usb/*", "engine/model*"]
SMALL += [f"lamp/{name}*" for name in ("console", "report", "light", "taught", "learnt", "owner")]
SMALL += [f"lamp/{name}*" for name in ("storage", "usage", "saved", "sensitivity", "phrase")]
SMALL += [f"lamp/{name}*" for name in ("button", "switches", "indicator", "listener", "lamp")]
LINKER_SCRIPT = "firmware/chips/nrf52840/memory.ld"

# `wakelamp build` wants the program alone, and says where it starts.
GIVEN_START = os.environ.get("WAKELAMP_FLASH_START")


def wakelamp(module: str, *arguments: str) -> list[str]:
    python = runpy.run_path("firmware/platform/environment.py")["wakelamp_python"]()
    return [python, "-m", module, *arguments]


def flash_start() -> str:
    command = wakelamp("wakelamp.firmware.steps", "address")
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    return done.stdout if done.returncode == 0 else sys.exit(1)


def link(target: Any, source: Any, env: Any) -> int:  # noqa: ARG001 - SCons names them all
    command = wakelamp("wakelamp.firmware.steps", "link", env.subst("$BUILD_DIR"))
    return subprocess.run(command, check=False).returncode


def upload(target: Any, source: Any, env: Any) -> int:  # noqa: ARG001
    """`upload_port` may be a serial port or the bootloader's drive."""
    command = wakelamp("wakelamp", "flash", str(source[0]))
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
    PROGNAME="program",
    PROGSUFFIX=".elf",
)
env.Append(
    # Fused multiply-adds would give other bits than the host's.
    CCFLAGS=[*CPU, "-std=c11", "-O2", "-g", "-ffp-contract=off", "-Wall", "-Wextra"],
    CFLAGS=["-ffunction-sections", "-fdata-sections"],
    CPPPATH=[f"$PROJECT_SRC_DIR/{folder}" for folder in HEADER_FOLDERS],
    LINKFLAGS=[*CPU, "-nostartfiles", "-Wl,--gc-sections"],
)
env.Append(LINKFLAGS=[f"-Wl,--defsym=wl_flash_start={GIVEN_START or flash_start()}"])
env.Append(LINKFLAGS=["-T", LINKER_SCRIPT])
env.Append(LINKFLAGS=[f"-Wl,--wrap={name}" for name in PROFILED])

for pattern in SMALL:
    env.AddBuildMiddleware(
        lambda env, node: env.Object(node, CCFLAGS=[*env["CCFLAGS"], "-Os"]), f"*/{pattern}"
    )

program = env.BuildProgram()
env.Depends(program, f"$PROJECT_DIR/{LINKER_SCRIPT}")
binary = env.Command(
    "$BUILD_DIR/program.bin",
    program,
    env.VerboseAction("arm-none-eabi-objcopy -O binary $SOURCE $TARGET", "Writing $TARGET"),
)
flashable = env.Command(
    "$BUILD_DIR/firmware.uf2", binary, env.VerboseAction(link, "Writing $TARGET")
)
env.AlwaysBuild(flashable)  # lamp.toml or the model may have changed
env.AddPlatformTarget("upload", flashable, env.VerboseAction(upload, "Flashing $SOURCE"), "Upload")
env.Default(env.Alias("buildprog", binary if GIVEN_START else flashable))
