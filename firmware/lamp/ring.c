#include "ring.h"

#include <string.h>

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

void wl_ring_init(wl_ring *ring, void *bytes, uint32_t capacity)
{
    ring->bytes = bytes;
    ring->capacity = capacity;
    atomic_init(&ring->written, 0);
    atomic_init(&ring->read, 0);
}

size_t wl_ring_count(const wl_ring *ring)
{
    return (uint32_t)(ring->written - ring->read);
}

bool wl_ring_write(wl_ring *ring, const void *bytes, size_t count)
{
    if (count > ring->capacity - wl_ring_count(ring)) {
        return false;
    }
    const size_t at = ring->written % ring->capacity, first = smaller(count, ring->capacity - at);
    memcpy(ring->bytes + at, bytes, first);
    memcpy(ring->bytes, (const uint8_t *)bytes + first, count - first);
    ring->written += (uint32_t)count;
    return true;
}

size_t wl_ring_read(wl_ring *ring, void *bytes, size_t most)
{
    const size_t count = smaller(most, wl_ring_count(ring));
    if (count > 0) {
        const size_t at = ring->read % ring->capacity, first = smaller(count, ring->capacity - at);
        memcpy(bytes, ring->bytes + at, first);
        memcpy((uint8_t *)bytes + first, ring->bytes, count - first);
        ring->read += (uint32_t)count;
    }
    return count;
}
