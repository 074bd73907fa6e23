/* Single-producer, single-consumer queue of hops of audio.
 * The microphone's interrupt alone calls push; the main loop alone calls peek and pop. */
#ifndef WL_AUDIO_QUEUE_H
#define WL_AUDIO_QUEUE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "frontend.h"

/* 80 ms: more than two steps of the network. A power of two, so that the counts may wrap. */
enum { WL_QUEUE_HOPS = 8 };

typedef struct {
    int16_t samples[WL_HOP_SAMPLES];
    uint32_t time_us; /* when its last sample came; it wraps */
    uint32_t lost;    /* samples dropped just before it */
} wl_hop;

/* All zeros is an empty queue. */
typedef struct {
    wl_hop hops[WL_QUEUE_HOPS];
    _Atomic uint32_t pushed, popped;
    uint32_t lost; /* since the last hop that found room */
} wl_audio_queue;

/* Copies WL_HOP_SAMPLES samples, or counts them as lost if the queue is full. */
void wl_audio_queue_push(wl_audio_queue *queue, const int16_t *samples, uint32_t time_us);

/* Returns the oldest hop, valid until pop, or NULL if there is none. */
const wl_hop *wl_audio_queue_peek(const wl_audio_queue *queue);

void wl_audio_queue_pop(wl_audio_queue *queue);

/* How many hops wait, with the one that peek gives. */
static inline uint32_t wl_audio_queue_count(const wl_audio_queue *queue)
{
    return queue->pushed - queue->popped;
}

#endif
