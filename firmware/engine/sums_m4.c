/* The sums with the Cortex-M4's dual 16-bit multiplications. */
#include "sums.h"

#ifdef WL_SUMS_M4

#include <arm_acle.h>
#include <string.h>

/* Sixteen multiply-accumulates in 14 instructions: r2 and r3 take a quad, r4 to r8 a tile. */
#define TILE                                                                                       \
    "ldmia %[quad]!, {r2, r3}\n"                                                                   \
    "ldmia %[weights]!, {r4, r5, r6, r8}\n" CHANNEL("r4", "%[s0]") CHANNEL("r5", "%[s1]")          \
        CHANNEL("r6", "%[s2]") CHANNEL("r8", "%[s3]")
#define CHANNEL(word, sum)                                                                         \
    "smlad " sum ", " word ", r2, " sum "\n"                                                       \
    "and " word ", " word ", #0x00FF00FF\n"                                                        \
    "smlad " sum ", " word ", r3, " sum "\n"

/* In assembly because the compiler neither joins the loads nor keeps 13 values in registers. */
void wl_dense_sums_m4(const int8_t *weights, const int8_t *inputs, size_t depth, size_t channels,
                      int32_t *sums)
{
    wl_quad quads[WL_MAX_CHANNELS / 4];
    const int32_t start = wl_prepare_quads(inputs, depth, quads);
    const wl_quad *end = quads + depth / 4;
    for (const int32_t *last = sums + channels; sums < last; sums += WL_TILE_CHANNELS) {
        register int32_t s0 __asm__("r9") = start, s1 __asm__("r10") = start;
        register int32_t s2 __asm__("r11") = start, s3 __asm__("r12") = start;
        register const wl_quad *quad __asm__("r1") = quads;
        __asm__("1:\n" TILE TILE TILE TILE "cmp %[quad], %[end]\n"
                "bne 1b"
                : [s0] "+&r"(s0), [s1] "+&r"(s1), [s2] "+&r"(s2), [s3] "+&r"(s3),
                  [quad] "+&r"(quad), [weights] "+&r"(weights)
                : [end] "r"(end)
                : "r2", "r3", "r4", "r5", "r6", "r8", "cc", "memory");
        sums[0] = s0 >> 8;
        sums[1] = s1 >> 8;
        sums[2] = s2 >> 8;
        sums[3] = s3 >> 8;
    }
}

static inline int32_t load(const int8_t *bytes)
{
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Bytes 1 and 3 as two int16. The compiler does not fold a rotation into __sxtb16. */
static inline int32_t odd_bytes(int32_t word)
{
    int32_t halves;
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
    return halves;
}

/* Adds the products of the low halves to one sum, and of the high halves to another. */
static inline void accumulate(int32_t x, int32_t w, int32_t *low, int32_t *high)
{
    __asm__("smlabb %0, %1, %2, %0" : "+r"(*low) : "r"(x), "r"(w));
    __asm__("smlatt %0, %1, %2, %0" : "+r"(*high) : "r"(x), "r"(w));
}

/* Takes four channels at a time from the newest row to the oldest, moving each word as it goes. */
void wl_depthwise_sums_m4(const int8_t *weights, const int8_t *inputs, int8_t *history, size_t taps,
                          size_t channels, int32_t *sums)
{
    for (size_t first = 0; first < channels; first += WL_TILE_CHANNELS) {
        int32_t s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        int32_t x = load(inputs + first);
        for (ptrdiff_t at = (ptrdiff_t)((taps - 1) * channels + first); at >= 0;
             at -= (ptrdiff_t)channels) {
            const int32_t w = load(weights + at), older = load(history + at);
            memcpy(history + at, &x, sizeof x);
            accumulate(__sxtb16(x), __sxtb16(w), &s0, &s2);
            accumulate(odd_bytes(x), odd_bytes(w), &s1, &s3);
            x = older;
        }
        sums[first] = s0;
        sums[first + 1] = s1;
        sums[first + 2] = s2;
        sums[first + 3] = s3;
    }
}

#endif
