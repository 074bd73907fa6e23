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
    WL_COMMAND_UNKNOWN,
} wl_command;

#define WL_COMMAND_LIST "status, profile, phrases, trace on, trace off, relay test"

/* The board writes to `ring`. What does not fit there is lost. */
typedef struct {
    wl_ring ring;
    uint8_t bytes[128];
    char line[16];
    size_t length; /* may pass the size of `line` */
    bool echoed;   /* the line holds a piece of our own log */
} wl_console;

void wl_console_init(wl_console *console);

/* Reads up to the end of the next command, or returns WL_COMMAND_NONE when the bytes run out. */
wl_command wl_console_next(wl_console *console);

#endif
