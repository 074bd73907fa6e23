/* What the lamp remembers through a reset, and what the board knows about that reset. */
#ifndef WL_STATE_H
#define WL_STATE_H

#include <stdbool.h>
#include <stdint.h>

/* The level to read by in percent, and these bits. */
typedef uint16_t wl_state;
enum {
    WL_STATE_PERCENT = 0x7F,
    WL_STATE_ON = 0x100,
    WL_STATE_MUTED = 0x200,
    WL_STATE_NIGHT = 0x400,  /* the light is at the night light's level instead, */
    WL_STATE_LOWEST = 0x800, /* or at level 1 */
    WL_STATE_LIT = WL_STATE_ON | WL_STATE_NIGHT | WL_STATE_LOWEST,
};

typedef struct {
    const char *cause;
    uint32_t address; /* of the instruction that faulted or hung, or 0 */
    bool is_crash;
    bool is_lasting; /* it has crashed several times in a row, so it must run without the engine */
    bool has_state;  /* from before the crash */
    wl_state state;
} wl_reset;

#endif
