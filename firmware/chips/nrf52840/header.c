/* The program's header. It is in a file of its own, so that the compiler never sees through it to
 * the zeros that the build replaces. */
#include "drivers.h"

/* From the linker script: their addresses are the numbers. */
extern const char wl_flash_start[], wl_program_bytes[], wl_ram_bytes[];

__attribute__((section(".header"))) const wl_config wl_built_config = {
    .magic = WL_CONFIG_MAGIC,
    .format = WL_CONFIG_FORMAT,
    .model_format = WL_MODEL_VERSION,
    .settings_format = WL_SETTINGS_FORMAT,
    .is_recording = WL_RECORDING,
    .address = (uint32_t)wl_flash_start,
    .program_bytes = (uint32_t)wl_program_bytes,
    .ram_bytes = (uint32_t)wl_ram_bytes,
    .engine_bytes = WL_ENGINE_BYTES,
};
