"""What PlatformIO runs to start a build."""

from SCons.Script import main

main()
