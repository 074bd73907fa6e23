/* Single-producer, single-consumer queue of bytes. Either side may be an interrupt. */
#ifndef WL_RING_H
#define WL_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    uint32_t capacity;              /* a power of two, so that the counts may wrap */
    _Atomic uint32_t written, read; /* all bytes ever */
} wl_ring;

/* The ring is empty at first. `bytes` outlives it. */
void wl_ring_init(wl_ring *ring, void *bytes, uint32_t capacity);

/* Adds all `count` bytes, or returns false and adds none. */
bool wl_ring_write(wl_ring *ring, const void *bytes, size_t count);

/* Takes up to `most` bytes, and returns how many. */
size_t wl_ring_read(wl_ring *ring, void *bytes, size_t most);

size_t wl_ring_count(const wl_ring *ring);

#endif
