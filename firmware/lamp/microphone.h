/* Starts and stops the board's microphone, hands out its audio, and notices when it fails. */
#ifndef WL_MICROPHONE_H
#define WL_MICROPHONE_H

#include "meter.h"
#include "timer.h"

enum {
    /* Dropped after each start: the microphone wakes, and the decimation filter fills. */
    WL_SETTLE_HOPS = 10,
    WL_STALL_MS = 500,      /* with no audio for this long, the microphone is restarted */
    WL_SILENT_HOPS = 500,   /* a working microphone hisses: it never holds one value for 5 s */
    WL_OVERLOAD_MS = 10000, /* for which lost audio shows as a fault */
    WL_EXCUSED_HOPS = 3 * WL_QUEUE_HOPS, /* enough to work off a full queue */
};

typedef enum {
    WL_MICROPHONE_OK,
    WL_MICROPHONE_SILENT,
    WL_MICROPHONE_STALLED,
    WL_MICROPHONE_MUTED,
} wl_microphone_state;

typedef struct {
    wl_audio_queue *queue;
    wl_microphone_state state;
    bool is_started;
    bool is_overloaded; /* while `overload` runs */
    wl_timer audio_due, overload;
    uint32_t settle_hops, silent_hops, live_hops, excused_hops;
    uint32_t sample; /* how many have come since the first settled one; it wraps after 74 hours */
    uint32_t dropped_samples;
} wl_microphone;

typedef struct {
    const wl_hop *hop; /* or NULL. It is valid until wl_microphone_release. */
    wl_meter measured; /* of that hop */
    bool has_stopped;  /* and the audio that waited has been thrown away */
    bool has_gap;      /* audio is missing before the hop, or before the next one */
    bool has_new_state, begins_overload;
} wl_microphone_event;

/* Leaves the microphone stopped until the first poll. */
void wl_microphone_watch(wl_microphone *microphone, wl_audio_queue *queue, bool is_muted);

/* Keeps the microphone stopped while it is muted or unused, and otherwise running. */
wl_microphone_event wl_microphone_poll(wl_microphone *microphone, bool is_muted, bool is_unused,
                                       uint32_t now_ms);

/* Gives back the hop of the last event, once it has been worked on. */
void wl_microphone_release(wl_microphone *microphone, uint32_t now_ms);

/* The lamp has paused its listening on purpose, so audio that is lost just now is no fault. */
static inline void wl_microphone_excuse_gap(wl_microphone *microphone)
{
    microphone->excused_hops = WL_EXCUSED_HOPS;
}

/* Returns true once, when WL_OVERLOAD_MS have passed since audio was last lost. */
bool wl_microphone_ends_overload(wl_microphone *microphone, uint32_t now_ms);

#endif
