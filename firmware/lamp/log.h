/* Writes the log, one JSON object a line, to every port. It never waits: a port that is closed or
 * full loses the whole line, and counts it. docs/reference.md has the format. Main loop only. */
#ifndef WL_LOG_H
#define WL_LOG_H

#include "ring.h"

enum {
    WL_LOG_FORMAT = 1,
    WL_LINE_BYTES = 1024, /* the longest line is a status whose name is all escapes */
    WL_PORT_BYTES = 2048,
};

typedef enum { WL_PORT_UART, WL_PORT_USB, WL_PORTS } wl_port_id;

/* The board reads `ring`, and keeps `open` up to date. */
typedef struct {
    wl_ring ring;
    uint8_t bytes[WL_PORT_BYTES];
    bool open;
    uint32_t dropped_lines;
} wl_port;

typedef struct {
    wl_port ports[WL_PORTS];
    uint32_t line_number;
    bool is_first; /* the next value is the first of an object or a list */
    size_t length; /* of the line in hand; above WL_LINE_BYTES if it did not fit */
    char line[WL_LINE_BYTES];
} wl_log;

/* Every port is closed at first. */
void wl_log_init(wl_log *log);

/* Empties a port that has closed, and counts the lines that it held as dropped. */
void wl_log_discard(wl_port *port);

/* A line is begun, given its fields, and ended. Keys are escaped as texts are. */
void wl_log_begin(wl_log *log, uint32_t now_ms, const char *event);
void wl_log_end(wl_log *log);

void wl_log_count(wl_log *log, const char *key, uint64_t value);
void wl_log_integer(wl_log *log, const char *key, int32_t value);
void wl_log_hundredths(wl_log *log, const char *key, int32_t value);
void wl_log_flag(wl_log *log, const char *key, bool value);

/* Escapes UTF-8, and writes a question mark for each byte that is none. */
void wl_log_text(wl_log *log, const char *key, const char *text);

/* Writes a score in units of WL_SCORE_ONE, with every digit, so that no bit is lost. */
void wl_log_score(wl_log *log, const char *key, int32_t score);

/* Begins an object or a list, whose `bracket` is '{' or '['. In a list, every key is NULL. */
void wl_log_open(wl_log *log, const char *key, char bracket);
void wl_log_close(wl_log *log, char bracket);

#endif
