#include "console.h"

#include <string.h>

enum { BACKSPACE = 8, DELETE = 127, MAX_DIGITS = 5 };

static const char *const WORDS[WL_COMMAND_UNKNOWN] = {
    [WL_COMMAND_NONE] = "",
    [WL_COMMAND_STATUS] = "status",
    [WL_COMMAND_PROFILE] = "profile",
    [WL_COMMAND_PHRASES] = "phrases",
    [WL_COMMAND_TRACE_ON] = "trace on",
    [WL_COMMAND_TRACE_OFF] = "trace off",
    [WL_COMMAND_RELAY_TEST] = "relay test",
    [WL_COMMAND_LIGHT_ON] = "light on",
    [WL_COMMAND_LIGHT_OFF] = "light off",
    [WL_COMMAND_LEVEL] = "level ",
    [WL_COMMAND_MUTE_ON] = "mute on",
    [WL_COMMAND_MUTE_OFF] = "mute off",
    [WL_COMMAND_STATE] = "state",
    [WL_COMMAND_RESTORE] = "restore",
    [WL_COMMAND_COUNTS] = "counts",
    [WL_COMMAND_COUNTS_CLEAR] = "counts clear",
    [WL_COMMAND_SENSITIVITY] = "sensitivity ",
    [WL_COMMAND_TEACH] = "teach ",
    [WL_COMMAND_FORGET] = "forget",
    [WL_COMMAND_SETTINGS_BEGIN] = "settings begin ",
    [WL_COMMAND_SETTINGS_DATA] = "settings data ",
};

void wl_console_init(wl_console *console)
{
    wl_ring_init(&console->ring, console->bytes, sizeof console->bytes);
    console->length = 0;
    console->echoed = false;
}

/* Returns 16 for what is no hexadecimal digit. */
static uint32_t digit_of(char character)
{
    if (character >= '0' && character <= '9') {
        return (uint32_t)(character - '0');
    }
    return character >= 'a' && character <= 'f' ? (uint32_t)(character - 'a' + 10) : 16;
}

static bool parse_data(wl_console *console, const char *at, const char *end)
{
    console->data_bytes = 0;
    for (; end - at >= 2 && console->data_bytes < WL_PIECE_BYTES; at += 2) {
        if (digit_of(at[0]) == 16 || digit_of(at[1]) == 16) {
            return false;
        }
        console->data[console->data_bytes++] = (uint8_t)(16 * digit_of(at[0]) + digit_of(at[1]));
    }
    return at == end && console->data_bytes % 4 == 0;
}

static bool parse_word(wl_console *console, const char *at, const char *end)
{
    const size_t length = (size_t)(end - at);
    if (length >= sizeof console->data || memchr(at, '\0', length)) {
        return false;
    }
    memcpy(console->data, at, length);
    console->data[length] = '\0';
    return true;
}

/* Turns the whole number that has been read into hundredths, with up to two decimals. */
static bool parse_decimals(wl_console *console, const char *at, const char *end)
{
    console->number *= 100;
    if (at == end) {
        return true;
    }
    if ((*at != '.' && *at != ',') || ++at == end) {
        return false;
    }
    for (uint32_t unit = 10; unit > 0 && at < end && digit_of(*at) < 10; unit /= 10) {
        console->number += unit * digit_of(*at++);
    }
    return at == end;
}

static bool parse_arguments(wl_console *console, wl_command command, const char *at,
                            const char *end)
{
    const char *start = at;
    console->number = 0;
    for (; at < end && at - start < MAX_DIGITS && digit_of(*at) < 10; at++) {
        console->number = 10 * console->number + digit_of(*at);
    }
    switch (command) {
    case WL_COMMAND_LEVEL:
        return at > start && at == end && console->number <= 100;
    case WL_COMMAND_SENSITIVITY:
        return parse_decimals(console, at, end) && console->number <= 100;
    case WL_COMMAND_TEACH:
        return parse_word(console, start, end);
    case WL_COMMAND_SETTINGS_BEGIN:
        return at > start && at == end;
    case WL_COMMAND_SETTINGS_DATA:
        return at > start && at < end && *at == ' ' && parse_data(console, at + 1, end);
    default:
        return start == end;
    }
}

static wl_command parse(wl_console *console)
{
    size_t length = console->length;
    if (length > sizeof console->line) {
        return WL_COMMAND_UNKNOWN;
    }
    while (length > 0 && console->line[length - 1] == ' ') {
        length--;
    }
    for (int command = 0; command < WL_COMMAND_UNKNOWN; command++) {
        const size_t size = strlen(WORDS[command]);
        if (size <= length && memcmp(WORDS[command], console->line, size) == 0 &&
            parse_arguments(console, (wl_command)command, console->line + size,
                            console->line + length)) {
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
