/* Turns the bytes that one port receives into commands, one a line. */
#ifndef WL_CONSOLE_H
#define WL_CONSOLE_H

#include "ring.h"

typedef enum {
    WL_COMMAND_NONE,
    WL_COMMAND_STATUS,
    WL_COMMAND_PROFILE,
    WL_COMMAND_PHRASES,
    WL_COMMAND_TRACE_ON,
    WL_COMMAND_TRACE_OFF,
    WL_COMMAND_RELAY_TEST,
    WL_COMMAND_LIGHT_ON, /* from here to WL_COMMAND_STATE, each is answered with the state */
    WL_COMMAND_LIGHT_OFF,
    WL_COMMAND_LEVEL, /* with a number up to 100 */
    WL_COMMAND_MUTE_ON,
    WL_COMMAND_MUTE_OFF,
    WL_COMMAND_STATE,
    WL_COMMAND_RESTORE,
    WL_COMMAND_COUNTS,
    WL_COMMAND_COUNTS_CLEAR,
    WL_COMMAND_SENSITIVITY, /* with a number of hundredths, up to 100 */
    WL_COMMAND_TEACH,       /* with a word */
    WL_COMMAND_FORGET,
    WL_COMMAND_SETTINGS_BEGIN, /* with a number */
    WL_COMMAND_SETTINGS_DATA,  /* with a number and data */
    WL_COMMAND_UNKNOWN,
} wl_command;

#define WL_COMMAND_LIST                                                                            \
    "status, profile, phrases, trace on, trace off, relay test, light on, light off, "             \
    "level 0 to 100, mute on, mute off, state, restore, counts, counts clear, "                    \
    "sensitivity 0 to 1, teach name, teach COMMAND, forget"

enum { WL_PIECE_BYTES = 48 };

/* The board writes to `ring`. What does not fit there is lost. */
typedef struct {
    wl_ring ring;
    uint8_t bytes[128];
    char line[128];
    size_t length; /* may pass the size of `line` */
    bool echoed;   /* the line holds a piece of our own log */

    /* The arguments of the last command. */
    uint32_t number;
    uint32_t data_bytes;          /* a multiple of 4 */
    uint8_t data[WL_PIECE_BYTES]; /* or a word, with a 0 after it */
} wl_console;

void wl_console_init(wl_console *console);

/* Reads up to the end of the next command, or returns WL_COMMAND_NONE when the bytes run out. */
wl_command wl_console_next(wl_console *console);

#endif
