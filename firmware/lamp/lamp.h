/* What the lamp does: it hears, switches, shows and logs. Portable, above board.h.
 * The board fills `audio` and the consoles, empties the log's ports, and calls wl_lamp_poll. */
#ifndef WL_LAMP_H
#define WL_LAMP_H

#include "config.h"
#include "console.h"
#include "debounce.h"
#include "engine.h"
#include "log.h"
#include "meter.h"
#include "timer.h"

enum {
    /* Dropped after each start: the microphone wakes, and the decimation filter fills. */
    WL_SETTLE_HOPS = 10,
    WL_STALL_MS = 500,    /* with no audio for this long, the microphone is restarted */
    WL_SILENT_HOPS = 500, /* a working microphone hisses: it never holds one value for 5 s */
    WL_HEARTBEAT_MS = 10000,
};

/* What the board knows about the last reset. */
typedef struct {
    const char *cause;
    uint32_t address; /* of the instruction that faulted or hung, or 0 */
    bool relay_on;    /* as the board has set it since */
    bool restored;    /* relay_on is from before the reset, not from the configuration */
} wl_reset;

typedef enum { WL_MICROPHONE_OK, WL_MICROPHONE_SILENT, WL_MICROPHONE_STALLED } wl_microphone;

typedef struct {
    bool on, wanted;
    const char *cause; /* of `wanted` */
    wl_timer rest;     /* runs from each switching until the next is allowed */
    bool testing;      /* `wanted` is to be flipped back when `test` ends */
    wl_timer test;
} wl_relay;

/* Since the last heartbeat. */
typedef struct {
    uint32_t since_ms;
    wl_meter meter;
    uint64_t busy_cycles;
    uint32_t worst_step_cycles;
} wl_health;

typedef struct {
    wl_audio_queue audio;
    wl_console consoles[WL_PORTS];
    wl_log log;

    const wl_config *config;
    wl_reset reset;
    uint32_t flash_crc;
    uint32_t now_ms;
    const char *model_fault; /* NULL if the engine can run */
    wl_engine engine;
    wl_relay relay;
    wl_debounce name_switch, button;
    uint32_t position;
    uint32_t led;
    wl_timer heard; /* shows a detection on the LED */
    bool tracing;
    uint32_t unlisted_phrases; /* what is left of the answer to `phrases` */

    wl_microphone microphone;
    wl_timer audio_due;
    uint32_t settle_hops, silent_hops;
    uint32_t sample; /* how many have come since the first settled one; it wraps after 74 hours */
    uint32_t dropped_samples;

    wl_health health;
    wl_meter step_meter;
    uint32_t step_cycles;
    uint32_t worst_step_cycles; /* since the reset, as are the next two */
    uint64_t steps, engine_cycles;
} wl_lamp;

/* Checks the flash and the model, in about half a second. Starts no microphone. The UART is
 * open from the start. `config` outlives the lamp. */
void wl_lamp_init(wl_lamp *lamp, const wl_config *config, wl_reset reset);

/* Takes at most one hop of audio, and does all else that is due. Call it whenever audio waits,
 * and at least every 20 ms. */
void wl_lamp_poll(wl_lamp *lamp);

#endif
