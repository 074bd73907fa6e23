#include "log.h"

#include "model.h"

static void put(wl_log *log, char character)
{
    if (log->length < WL_LINE_BYTES) {
        log->line[log->length] = character;
    }
    log->length++;
}

static void put_plain(wl_log *log, const char *text)
{
    while (*text != '\0') {
        put(log, *text++);
    }
}

/* Returns the bytes of the character that `text` starts with, or 0 if that is not UTF-8. */
static size_t character_bytes(const uint8_t *text)
{
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t count = 0;
    while (count < 5 && (text[0] & 0x80U >> count)) {
        count++;
    }
    if (count < 2 || count > 4) {
        return count == 0;
    }
    uint32_t code = text[0] & 0x7FU >> count;
    for (size_t i = 1; i < count; i++) {
        if (text[i] >> 6 != 2) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3FU);
    }
    return code >= LEAST[count] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11 ? count : 0;
}

static void put_quoted(wl_log *log, const char *text)
{
    put(log, '"');
    for (size_t left = 0; *text != '\0'; text++) {
        const uint8_t byte = (uint8_t)*text;
        left = left > 1 ? left - 1 : character_bytes((const uint8_t *)text);
        if (byte < ' ') {
            put_plain(log, byte < 16 ? "\\u000" : "\\u001");
            put(log, "0123456789abcdef"[byte % 16]);
            continue;
        }
        if (byte == '"' || byte == '\\') {
            put(log, '\\');
        }
        put(log, *(left > 0 ? text : "?"));
    }
    put(log, '"');
}

static void put_key(wl_log *log, const char *key)
{
    put_plain(log, log->is_first ? "" : ",");
    log->is_first = false;
    if (key) {
        put_quoted(log, key);
        put(log, ':');
    }
}

static void put_digits(wl_log *log, uint64_t value)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    while (count > 0) {
        put(log, digits[--count]);
    }
}

/* Writes value / unit. The decimals end if `unit` is a power of two or of ten. */
static void put_fraction(wl_log *log, int32_t value, uint32_t unit)
{
    const uint32_t size = value < 0 ? 0U - (uint32_t)value : (uint32_t)value;
    if (value < 0) {
        put(log, '-');
    }
    put_digits(log, size / unit);
    if (size % unit != 0) {
        put(log, '.');
    }
    for (uint32_t rest = size % unit; rest != 0; rest = rest * 10 % unit) {
        put(log, (char)('0' + rest * 10 / unit));
    }
}

void wl_log_init(wl_log *log)
{
    log->is_first = false;
    log->line_number = 0;
    for (wl_port *port = log->ports; port < log->ports + WL_PORTS; port++) {
        wl_ring_init(&port->ring, port->bytes, sizeof port->bytes);
        port->open = false;
        port->dropped_lines = 0;
    }
}

void wl_log_discard(wl_port *port)
{
    uint8_t byte;
    while (wl_ring_read(&port->ring, &byte, 1) == 1) {
        port->dropped_lines += byte == '\n';
    }
}

void wl_log_begin(wl_log *log, uint32_t now_ms, const char *event)
{
    log->length = 0;
    put_plain(log, "{\"v\":");
    put_digits(log, WL_LOG_FORMAT);
    wl_log_count(log, "n", log->line_number++);
    wl_log_count(log, "ms", now_ms);
    wl_log_text(log, "event", event);
}

void wl_log_end(wl_log *log)
{
    put_plain(log, "}\r\n");
    for (wl_port *port = log->ports; port < log->ports + WL_PORTS; port++) {
        if (log->length > WL_LINE_BYTES || !port->open ||
            !wl_ring_write(&port->ring, log->line, log->length)) {
            port->dropped_lines++;
        }
    }
}

void wl_log_count(wl_log *log, const char *key, uint64_t value)
{
    put_key(log, key);
    put_digits(log, value);
}

void wl_log_integer(wl_log *log, const char *key, int32_t value)
{
    put_key(log, key);
    put_fraction(log, value, 1);
}

void wl_log_hundredths(wl_log *log, const char *key, int32_t value)
{
    put_key(log, key);
    put_fraction(log, value, 100);
}

void wl_log_flag(wl_log *log, const char *key, bool value)
{
    put_key(log, key);
    put_plain(log, value ? "true" : "false");
}

void wl_log_text(wl_log *log, const char *key, const char *text)
{
    put_key(log, key);
    put_quoted(log, text);
}

void wl_log_score(wl_log *log, const char *key, int32_t score)
{
    put_key(log, key);
    put_fraction(log, score, WL_SCORE_ONE);
}

void wl_log_open(wl_log *log, const char *key, char bracket)
{
    put_key(log, key);
    put(log, bracket);
    log->is_first = true;
}

void wl_log_close(wl_log *log, char bracket)
{
    put(log, bracket);
    log->is_first = false;
}
