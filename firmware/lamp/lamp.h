/* What the lamp does: it hears, switches, shows and logs. Portable, above board.h.
 * The board fills `audio` and the consoles, empties the log's ports, and calls wl_lamp_poll. */
#ifndef WL_LAMP_H
#define WL_LAMP_H

#include "config.h"
#include "console.h"
#include "debounce.h"
#include "engine.h"
#include "lesson.h"
#include "log.h"
#include "meter.h"
#include "store.h"
#include "timer.h"

enum {
    /* Dropped after each start: the microphone wakes, and the decimation filter fills. */
    WL_SETTLE_HOPS = 10,
    WL_STALL_MS = 500,    /* with no audio for this long, the microphone is restarted */
    WL_SILENT_HOPS = 500, /* a working microphone hisses: it never holds one value for 5 s */
    WL_HEARTBEAT_MS = 10000,
    /* A lamp that keeps up holds the hop in hand, and at most the next step's. */
    WL_TIMELY_HOPS = 1 + WL_STEP_FRAMES,
    WL_OVERLOAD_MS = 10000, /* for which lost audio shows as a fault */
};

#define WL_TAUGHT_NAME "taught name" /* in the log */

/* What outlives a reset: the level to read by in percent, and these bits. */
typedef uint16_t wl_state;
enum {
    WL_STATE_PERCENT = 0x7F,
    WL_STATE_ON = 0x100,
    WL_STATE_MUTED = 0x200,
    WL_STATE_NIGHT = 0x400,  /* the light is at the night light's level instead, */
    WL_STATE_LOWEST = 0x800, /* or at level 1 */
    WL_STATE_LIT = WL_STATE_ON | WL_STATE_NIGHT | WL_STATE_LOWEST,
};

/* What the board knows about the last reset. */
typedef struct {
    const char *cause;
    uint32_t address; /* of the instruction that faulted or hung, or 0 */
    bool is_crash;
    bool is_lasting; /* it has crashed several times in a row, so it must run without the engine */
    bool has_state;  /* from before the crash */
    wl_state state;
} wl_reset;

typedef enum {
    WL_MICROPHONE_OK,
    WL_MICROPHONE_SILENT,
    WL_MICROPHONE_STALLED,
    WL_MICROPHONE_MUTED,
} wl_microphone;

typedef struct {
    bool on, wanted;
    uint32_t percent, wanted_percent; /* 1 to 100, also while it is off */
    uint32_t reading_percent;         /* the level that "on" goes to */
    const char *cause;                /* of what is wanted */
    wl_timer rest;                    /* runs from a relay's switching until the next is allowed */
    bool testing;                     /* `wanted` is to be flipped back when `test` ends */
    bool is_falling_asleep;           /* it is to go off when `sleep` ends */
    wl_timer test, sleep, fade;
    float fade_from, fade_to;
} wl_light;

typedef enum {
    WL_PRESS_NONE, /* or one that has had its effect */
    WL_PRESS_FROM_POWER_UP,
    WL_PRESS_HELD,
    WL_PRESS_TEACHING, /* held, just after two short presses */
    WL_PRESS_RELEASED, /* and the lesson waits for its last take */
} wl_press;

typedef struct {
    wl_debounce name_switch, mute_switch, button;
    wl_press press;
    uint32_t pressed_ms; /* or released */
    uint32_t taps;       /* short presses in a row, while `tapping` runs */
    wl_timer tapping, wink;
    bool is_teaching, owes_wink;
    wl_lesson lesson;
    uint32_t led, signal_colours;
    bool signal_blinks;
    wl_timer heard, waiting, signal;
} wl_controls;

/* Where a change of the settings has got to. */
typedef enum {
    WL_JOB_NONE,
    WL_JOB_REVIEWING, /* what was stored before this start */
    WL_JOB_COPYING,   /* the owner's block, behind a new stamp */
    WL_JOB_WRITING,   /* a piece of a block that is being sent */
    WL_JOB_RECEIVING,
    WL_JOB_COMMITTING,
    WL_JOB_ERASING, /* what has been replaced */
} wl_storage_job;

/* Tells firmware files apart: see owner_settings.h. Each field is a CRC-32. */
typedef struct {
    uint32_t names_crc;   /* of the maker's names */
    uint32_t release_crc; /* of the program and the model */
    uint32_t choices_crc; /* of the maker's settings and the wiring */
    uint32_t model_crc;   /* in a record, of the model under which its block was first stored */
} wl_stamp;

typedef struct {
    uint32_t position;
    uint32_t typed_crc;  /* of the name that it stands in for */
    uint32_t labels_crc; /* of the vowels' bits, which tell one order of labels from another */
} wl_name_header;

/* A taught name as it is stored: see taught_names.h. */
typedef struct {
    wl_name_header header;
    const uint8_t *sounds;
    const wl_template *template; /* with no more than its `length` frames */
} wl_stored_name;

typedef struct {
    wl_store store;
    wl_stored_name draft[WL_MAX_POSITIONS]; /* the names of the record that is being written */
    uint8_t draft_count, pieces_given;
    bool has_lesson; /* lamp->taught is one of them */
    bool is_review_due;
} wl_name_storage;

typedef struct {
    wl_store settings, state;
    wl_name_storage names;
    wl_stamp file_stamp, draft_stamp;
    wl_storage_job job;
    uint32_t received_bytes, piece[WL_PIECE_BYTES / 4];
    const char *outcome; /* for the log when the job ends, or NULL if nobody asked for the job */
    const char *refusal;
    uint32_t state_savings; /* that count towards a burst */
    wl_timer interval;
    uint32_t idle_ms; /* when it last had its turn */
} wl_storage;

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
    uint8_t *memory; /* for the engine */
    wl_reset reset;
    uint32_t flash_crc;
    uint32_t now_ms;
    wl_storage storage;
    const wl_settings *settings;
    const wl_settings *calibration; /* the same, or the maker's if they suit another model */
    const char *settings_source; /* "maker", "owner", or the fault of a block that is not in use */
    const char *model_fault, *phrases_fault; /* or NULL */
    bool is_listening;                       /* `engine` may be used */
    wl_engine engine;
    bool is_taught; /* the name at this position is `taught` */
    wl_taught_name taught;
    wl_matcher matcher;
    wl_light light;
    wl_controls controls;
    uint32_t position;
    bool tracing;
    uint32_t unlisted_phrases; /* what is left of the answer to `phrases` */

    bool muted; /* by the button or the console */
    bool is_microphone_started;
    wl_microphone microphone;
    wl_timer audio_due;
    uint32_t settle_hops, silent_hops, live_hops;
    uint32_t sample; /* how many have come since the first settled one; it wraps after 74 hours */
    uint32_t dropped_samples;
    bool is_overloaded; /* while `overload` runs */
    wl_timer overload;
    uint32_t console_ms; /* when the consoles last had their turn */

    wl_health health;
    wl_meter step_meter;
    uint32_t step_cycles;
    uint32_t worst_step_cycles; /* since the reset, as are the next two */
    uint64_t steps, engine_cycles;
} wl_lamp;

/* Drives the output, and then checks the flash and the model, in about half a second. The UART is
 * open from the start. `memory` has config->engine_bytes, and both outlive the lamp. */
void wl_lamp_init(wl_lamp *lamp, const wl_config *config, void *memory, wl_reset reset);

/* Takes at most one hop of audio, and does all else that is due. The first call starts the
 * microphone. Call it while wl_lamp_is_busy, and at least every 20 ms. */
void wl_lamp_poll(wl_lamp *lamp);

bool wl_lamp_is_busy(const wl_lamp *lamp);

/* Goes back to the maker's settings, with no taught name and no mute. */
void wl_lamp_restore(wl_lamp *lamp);

/* While this holds, the lamp puts off or leaves out all that hearing and switching do not need. */
static inline bool wl_lamp_is_behind(const wl_lamp *lamp)
{
    return wl_audio_queue_count(&lamp->audio) > WL_TIMELY_HOPS;
}

static inline bool wl_lamp_is_muted(const wl_lamp *lamp)
{
    return lamp->muted || lamp->controls.mute_switch.steady;
}

#endif
