/* The only code that sends samples anywhere. The lamp's own image is built without this file. */
#include "report.h"

enum { HOP_BYTES = WL_HOP_SAMPLES * 2, TEXT_BYTES = (HOP_BYTES + 2) / 3 * 4 };

static void to_base64(const uint8_t *bytes, size_t count, char *text)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < count; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++) {
            group = group << 8 | (i < count ? bytes[i] : 0U);
        }
        for (size_t i = 0; i < 4; i++) {
            *text++ = (char)(at + i <= count ? DIGITS[group >> (18 - 6 * i) & 63] : '=');
        }
    }
    *text = '\0';
}

void wl_report_audio(wl_lamp *lamp, const int16_t *hop)
{
    char text[TEXT_BYTES + 1];
    to_base64((const uint8_t *)hop, HOP_BYTES, text);
    wl_log_begin(&lamp->log, lamp->now_ms, "audio");
    wl_log_count(&lamp->log, "sample", lamp->microphone.sample);
    wl_log_text(&lamp->log, "pcm", text);
    wl_log_count(&lamp->log, "crc", wl_crc32(hop, HOP_BYTES));
    wl_log_end(&lamp->log);
}
