/* The inner loops with the Cortex-M4's dual 16-bit multiplications. Much is in assembly, because
 * the compiler neither joins loads nor keeps 14 values in registers. */
#include "sums.h"

#ifdef WL_SUMS_M4

#include <arm_acle.h>
#include <string.h>

#define UNUSED __attribute__((unused))

/* Four inputs of a dense layer as two pairs, in the terms of sums.h. */
typedef struct {
    int32_t a, b;
} quad;

/* `run_dense` reads the fields by their places. */
typedef struct {
    const quad *quads;
    int32_t starts[WL_TILE_CHANNELS];
    uintptr_t skipped; /* units of the loop's first round, to leave a whole number of rounds */
    const quad *quads_end;
    int32_t *sums, *sums_end;
} dense_job;

enum { ROUND_UNITS = 4 }; /* of WL_DEPTH_UNIT inputs: 864 bytes of the 2 KB instruction cache */

static inline int32_t load(const int8_t *bytes)
{
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// clang-format off
#define CHANNEL(word, a, b, sum)                                                                   \
    "smlad " sum ", " word ", " a ", " sum "\n"                                                    \
    "and " word ", " word ", #0x00FF00FF\n"                                                        \
    "smlad " sum ", " word ", " b ", " sum "\n"
#define TILE(a, b)                                                                                 \
    "ldmia r0!, {r6, r7, r8, lr}\n"                                                                \
    CHANNEL("r6", a, b, "r9") CHANNEL("r7", a, b, "r10")                                           \
    CHANNEL("r8", a, b, "r11") CHANNEL("lr", a, b, "r12")
/* 32 multiply-accumulates in 27 instructions. r0 walks the weights and r1 the quads. */
#define TWO_TILES "ldmia r1!, {r2, r3, r4, r5}\n" TILE("r2", "r3") TILE("r4", "r5")

/* No register is left over, so the job lies on the stack, with the place at which to enter the
 * loop instead of `skipped`. One load then starts a tile's four sums and jumps there. */
__attribute__((naked)) static void run_dense(UNUSED const int8_t *weights,
                                             UNUSED const dense_job *job)
{
    __asm__("push {r4-r11, lr}\n"
            "ldmia r1, {r1-r9}\n"
            "adr r10, 1f\n"
            "adr r11, 2f\n"
            "sub r11, r11, r10\n"
            "mul r6, r6, r11\n"
            "add r6, r10, r6, lsr #2\n"
            "orr r6, r6, #1\n"
            "push {r1-r9}\n"
            "ldmia sp, {r1, r9-r12, pc}\n"
            ".balign 4\n"
            "1:\n"
            ".rept 4\n" TWO_TILES TWO_TILES ".endr\n"
            "2:\n"
            "ldr r2, [sp, #24]\n"
            "cmp r1, r2\n"
            "bne 1b\n"
            "ldrd r2, r3, [sp, #28]\n"
            "stmia r2!, {r9-r12}\n"
            "str r2, [sp, #28]\n"
            "cmp r2, r3\n"
            "beq 3f\n"
            "ldmia sp, {r1, r9-r12, pc}\n"
            "3:\n"
            "add sp, #36\n"
            "pop {r4-r11, pc}\n");
}
// clang-format on

static void dense(const int8_t *weights, const int8_t *inputs, size_t depth, size_t channels,
                  int32_t *sums)
{
    const int32_t offsets = (int32_t)(0x10001U * (uint16_t)-WL_ODD_INPUT_OFFSET);
    quad quads[WL_MAX_CHANNELS / 4], *next = quads;
    int32_t evens = 0; /* times 256 */
    for (size_t units = depth / WL_DEPTH_UNIT; units > 0; units--) {
#pragma GCC unroll 4
        for (size_t i = 0; i < WL_DEPTH_UNIT / 4; i++) {
            const int32_t x = load(inputs + 4 * i);
            const int32_t raised = (int32_t)((uint32_t)x << 8 & 0xFF00FF00U);
            int32_t a;
            __asm__("sxtab16 %0, %1, %2, ror #8" : "=r"(a) : "r"(offsets), "r"(x));
            evens = __smlad(raised, 0x10001, evens);
            next[i] = (quad){a, __ssub16(raised, a)};
        }
        inputs += WL_DEPTH_UNIT;
        next += WL_DEPTH_UNIT / 4;
    }
    const int32_t start = (int32_t)((uint32_t)evens * (uint32_t)-128);
    const uintptr_t skipped = -(depth / WL_DEPTH_UNIT) % ROUND_UNITS;
    run_dense(
        weights,
        &(dense_job){quads, {start, start, start, start}, skipped, next, sums, sums + channels});
}

/* Adds the products of the low halves to one sum, and of the high halves to another. */
static inline void accumulate(int32_t x, uint32_t w, int32_t *low, int32_t *high)
{
    __asm__("smlabb %0, %1, %2, %0" : "+r"(*low) : "r"(x), "r"(w));
    __asm__("smlatt %0, %1, %2, %0" : "+r"(*high) : "r"(x), "r"(w));
}

/* Bytes 1 and 3 as two int16. The compiler does not fold a rotation into __sxtb16. */
static inline int32_t odd_bytes(int32_t word)
{
    int32_t halves;
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
    return halves;
}

/* Takes four channels at a time from the newest row to the oldest, moving each word as it goes.
 * Masking leaves each weight times 256. */
static void depthwise(const int8_t *weights, const int8_t *inputs, int8_t *history, size_t taps,
                      size_t channels, int32_t *sums)
{
    uint32_t mask = 0xFF00FF00U;
    __asm__("" : "+r"(mask)); /* in a register, it can take a shifted operand */
    for (size_t first = 0; first < channels; first += WL_TILE_CHANNELS) {
        int32_t s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        int32_t x = load(inputs + first);
        for (ptrdiff_t at = (ptrdiff_t)((taps - 1) * channels + first); at >= 0;
             at -= (ptrdiff_t)channels) {
            const uint32_t w = (uint32_t)load(weights + at);
            const int32_t older = load(history + at);
            memcpy(history + at, &x, sizeof x);
            accumulate(__sxtb16(x), mask & w << 8, &s0, &s2);
            accumulate(odd_bytes(x), mask & w, &s1, &s3);
            x = older;
        }
        sums[first] = s0;
        sums[first + 1] = s1;
        sums[first + 2] = s2;
        sums[first + 3] = s3;
    }
}

// clang-format off
/* `rescale` and `saturate` of sums.c. A shift by a register takes its lowest byte alone. */
#define OUTPUT(value, fraction)                                                                    \
    "smmlar " value ", " value ", " fraction ", " value "\n"                                       \
    "asr " fraction ", " value ", #31\n"                                                           \
    "add " value ", " fraction ", " value ", lsl #1\n"                                             \
    "asr " value ", " value ", r12\n"                                                              \
    "add " value ", " value ", r2\n"                                                               \
    "ssat " value ", #8, " value ", asr #1\n"                                                      \
    "strb " value ", [lr], #1\n"
#define NEXT_SHIFT "lsr r12, r12, #8\n"

/* Naked, because a compiler that keeps a frame pointer cannot spare this many registers.
 * r0 walks the sums, r1 the scales and lr the output, up to r7. r2 holds 2 * zero + 1. */
__attribute__((naked)) static void requantise(UNUSED const int32_t *sums,
                                              UNUSED const wl_tile_scales *scales,
                                              UNUSED size_t channels, UNUSED int32_t zero,
                                              UNUSED int8_t *output)
{
    __asm__("push {r4-r11, lr}\n"
            "ldr lr, [sp, #36]\n"
            "add r7, lr, r2\n"
            "lsls r2, r3, #1\n"
            "adds r2, r2, #1\n"
            "1:\n"
            "ldmia r0!, {r3, r4, r5, r6}\n"
            "ldmia r1!, {r8, r9, r10, r11}\n"
            "add r3, r8, r3, asr #8\n"
            "add r4, r9, r4, asr #8\n"
            "add r5, r10, r5, asr #8\n"
            "add r6, r11, r6, asr #8\n"
            "ldmia r1!, {r8, r9, r10, r11, r12}\n"
            OUTPUT("r3", "r8") NEXT_SHIFT OUTPUT("r4", "r9") NEXT_SHIFT
            OUTPUT("r5", "r10") NEXT_SHIFT OUTPUT("r6", "r11")
            "cmp lr, r7\n"
            "bne 1b\n"
            "pop {r4-r11, pc}\n");
}
// clang-format on

/* `rescale` of sums.c, short of its last two steps. */
static inline int32_t halves(int32_t value, wl_scale scale)
{
    int32_t product;
    __asm__("smmlar %0, %1, %2, %1" : "=r"(product) : "r"(value), "r"(scale.fraction));
    return (2 * product + (product >> 31)) >> scale.shift;
}

static void add(const int8_t *first, const int8_t *second, const wl_addition *addition,
                size_t count, int32_t zero, int8_t *output)
{
    const wl_scale to_common = addition->second, to_output = addition->sum;
    int32_t first_bias = 1 - addition->first_zero * (1 << WL_ADD_SHIFT);
    int32_t second_bias = -addition->second_zero * (1 << WL_ADD_SHIFT), rounding = 2 * zero + 1;
    /* Or the compiler takes these apart again, and adds the pieces for each element. */
    __asm__("" : "+r"(first_bias), "+r"(second_bias), "+r"(rounding));
    for (const int8_t *end = output + count; output < end; first += 4, second += 4, output += 4) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            const int32_t b = halves(second_bias + second[i] * (1 << WL_ADD_SHIFT), to_common);
            const int32_t both = (first_bias + first[i] * (1 << WL_ADD_SHIFT) + b) >> 1;
            int32_t value = halves(both, to_output) + rounding;
            __asm__("ssat %0, #8, %0, asr #1" : "+r"(value));
            output[i] = (int8_t)value;
        }
    }
}

const wl_loops *wl_fastest_loops(void)
{
    static const wl_loops LOOPS = {dense, depthwise, requantise, add};
    return &LOOPS;
}

#endif
