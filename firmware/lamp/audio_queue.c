#include "audio_queue.h"

#include <string.h>

void wl_audio_queue_push(wl_audio_queue *queue, const int16_t *samples, uint32_t time_us)
{
    if (queue->pushed - queue->popped == WL_QUEUE_HOPS) {
        queue->lost += WL_HOP_SAMPLES;
        return;
    }
    wl_hop *hop = &queue->hops[queue->pushed % WL_QUEUE_HOPS];
    memcpy(hop->samples, samples, sizeof hop->samples);
    hop->time_us = time_us;
    hop->lost = queue->lost;
    queue->lost = 0;
    queue->pushed++;
}

const wl_hop *wl_audio_queue_peek(const wl_audio_queue *queue)
{
    return queue->pushed == queue->popped ? NULL : &queue->hops[queue->popped % WL_QUEUE_HOPS];
}

void wl_audio_queue_pop(wl_audio_queue *queue)
{
    queue->popped++;
}
