# Checks all C. From the project's root: make -f firmware/lint.mk

C_FOLDERS := firmware host_tools/extension host_tools/webassembly tests
C_FILES := $(shell find $(wildcard $(C_FOLDERS)) -name '*.[ch]')
HOST_C := $(filter-out firmware/chips/%,$(filter %.c,$(C_FILES)))
# What the chip runs, and the host does not.
CHIP_C := $(filter firmware/chips/%.c %_m4.c,$(C_FILES))

C_FLAGS := -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Werror \
	-Ifirmware/engine -Ifirmware/lamp -Ifirmware/usb -Ifirmware/storage -Ifirmware/teaching
CHIP_FLAGS := -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
NEWLIB = $(dir $(filter %/string.h,$(shell echo | arm-none-eabi-gcc -M -include string.h -xc -)))

.PHONY: lint-c lint-layers
lint-c: lint-layers
	clang-format --dry-run --Werror $(C_FILES)
	$(CC) -fsyntax-only $(C_FLAGS) $(HOST_C)
	arm-none-eabi-gcc -fsyntax-only $(C_FLAGS) $(CHIP_FLAGS) \
		$(filter-out firmware/boards/simulator/%,$(filter firmware/%.c,$(C_FILES)))
	clang-tidy --quiet $(HOST_C) -- $(C_FLAGS) -fno-caret-diagnostics
	clang-tidy --quiet $(CHIP_C) -- $(C_FLAGS) -fno-caret-diagnostics \
		--target=arm-none-eabi $(CHIP_FLAGS) -isystem $(firstword $(NEWLIB))

# Calls go one way. A source and its header count as one part, and tsort fails, naming the parts,
# if they include each other in a circle.
LAYERED := $(wildcard $(addsuffix /*.[ch],firmware/lamp firmware/storage firmware/teaching))
lint-layers:
	@grep -H '^#include "' $(LAYERED) \
		| sed -E 's|.*/(.*)\.[ch]:#include "(.*)\.h".*|\1 \2|' | tsort >/dev/null
