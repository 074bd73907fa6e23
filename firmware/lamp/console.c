#include "console.h"

#include <string.h>

enum { BACKSPACE = 8, DELETE = 127 };

static const char *const WORDS[WL_COMMAND_UNKNOWN] = {
    [WL_COMMAND_NONE] = "",
    [WL_COMMAND_STATUS] = "status",
    [WL_COMMAND_PROFILE] = "profile",
    [WL_COMMAND_PHRASES] = "phrases",
    [WL_COMMAND_TRACE_ON] = "trace on",
    [WL_COMMAND_TRACE_OFF] = "trace off",
    [WL_COMMAND_RELAY_TEST] = "relay test",
};

void wl_console_init(wl_console *console)
{
    wl_ring_init(&console->ring, console->bytes, sizeof console->bytes);
    console->length = 0;
    console->echoed = false;
}

static wl_command parse(const wl_console *console)
{
    size_t length = console->length;
    while (length > 0 && length <= sizeof console->line && console->line[length - 1] == ' ') {
        length--;
    }
    for (int command = 0; command < WL_COMMAND_UNKNOWN; command++) {
        if (strlen(WORDS[command]) == length &&
            memcmp(WORDS[command], console->line, length) == 0) {
            return (wl_command)command;
        }
    }
    return WL_COMMAND_UNKNOWN;
}

static void edit(wl_console *console, uint8_t byte)
{
    if (byte == BACKSPACE || byte == DELETE) {
        console->length -= console->length > 0;
    } else if (byte != ' ' || console->length > 0) {
        if (console->length < sizeof console->line) {
            console->line[console->length] = (char)(byte >= 'A' && byte <= 'Z' ? byte + 32 : byte);
        }
        console->length++;
        console->echoed = console->echoed || byte == '"' || byte == '}';
    }
}

wl_command wl_console_next(wl_console *console)
{
    uint8_t byte;
    while (wl_ring_read(&console->ring, &byte, 1) == 1) {
        if (byte != '\r' && byte != '\n') {
            edit(console, byte);
            continue;
        }
        /* A terminal left in its default mode sends our log back. An answer would never end. */
        const wl_command command = console->echoed ? WL_COMMAND_NONE : parse(console);
        console->length = 0;
        console->echoed = false;
        if (command != WL_COMMAND_NONE) {
            return command;
        }
    }
    return WL_COMMAND_NONE;
}
