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
    const wl_tile_scales *scales;
    int8_t *output, *output_end;
    int32_t zero;
    const quad *quads_end, *quads;
    int32_t starts[WL_TILE_CHANNELS];
    uintptr_t skipped; /* units of the loop's first round, to leave a whole number of rounds */
} dense_job;

enum { ROUND_UNITS = 5 }; /* of WL_DEPTH_UNIT inputs: 1,080 bytes of the 2 KB instruction cache */

static inline int32_t load(const int8_t *bytes)
{
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Hides a constant from the compiler, which would take it apart or spend an instruction on it. */
static inline uint32_t in_register(uint32_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

// clang-format off
/* `rescale` of sums.c. Taking 1 from a negative product makes its half round away from zero, and
 * the shift leaves that half in the carry. A shift of 0 leaves the carry of the addition, which
 * gives the 1 back. A shift by a register takes its lowest byte alone. */
#define RESCALE(value, fraction, shift, zero)                                                      \
    "smmlar " value ", " value ", " fraction ", " value "\n"                                       \
    "adds " value ", " value ", " value ", asr #31\n"                                              \
    "asrs " value ", " value ", " shift "\n"                                                       \
    "adc " value ", " value ", " zero "\n"
#define BIAS(sum, bias) "add " sum ", " bias ", " sum ", asr #8\n"
#define OUTPUT(value, fraction)                                                                    \
    RESCALE(value, fraction, "lr", "r4") "ssat " value ", #8, " value "\n"
#define NEXT_SHIFT "lsr lr, lr, #8\n"
/* Requantises the sums in r9 to r12. r1 walks the scales and r2 the output. r4 is the zero. */
#define FOUR_OUTPUTS                                                                               \
    "ldmia r1!, {r5-r8}\n"                                                                         \
    BIAS("r9", "r5") BIAS("r10", "r6") BIAS("r11", "r7") BIAS("r12", "r8")                         \
    "ldmia r1!, {r5-r8, lr}\n"                                                                     \
    OUTPUT("r9", "r5") NEXT_SHIFT OUTPUT("r10", "r6") NEXT_SHIFT                                   \
    OUTPUT("r11", "r7") NEXT_SHIFT OUTPUT("r12", "r8")                                             \
    "bfi r9, r10, #8, #8\n"                                                                        \
    "bfi r9, r11, #16, #8\n"                                                                       \
    "bfi r9, r12, #24, #8\n"                                                                       \
    "str r9, [r2], #4\n"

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
            "ldmia r1, {r1-r11}\n"
            "adr r12, 1f\n"
            "adr lr, 2f\n"
            "sub lr, lr, r12\n"
            "mla r11, r11, lr, r12\n"
            "orr r11, r11, #1\n"
            "push {r1-r11}\n"
            "add r1, sp, #20\n"
            "ldmia r1, {r1, r9-r12, pc}\n"
            ".balign 4\n"
            "1:\n"
            TWO_TILES TWO_TILES
            "2:\n"
            ".rept 4\n" TWO_TILES TWO_TILES ".endr\n"
            "ldr r2, [sp, #16]\n"
            "cmp r1, r2\n"
            "bne 1b\n"
            "ldmia sp, {r1-r4}\n"
            FOUR_OUTPUTS
            "cmp r2, r3\n"
            "beq 3f\n"
            "strd r1, r2, [sp]\n"
            "add r1, sp, #20\n"
            "ldmia r1, {r1, r9-r12, pc}\n"
            "3:\n"
            "add sp, #44\n"
            "pop {r4-r11, pc}\n");
}
// clang-format on

static void dense_outputs(const int8_t *weights, const int8_t *inputs, size_t depth,
                          size_t channels, const wl_tile_scales *scales, int32_t zero,
                          int8_t *output)
{
    const int32_t offsets = (int32_t)(0x10001U * (uint16_t)-WL_ODD_INPUT_OFFSET);
    quad quads[WL_MAX_CHANNELS / 4], *next = quads;
    const uint32_t high_bytes = in_register(0xFF00FF00U);
    int32_t evens = 0; /* times 256 */
    for (const int8_t *end = inputs + depth; inputs != end; inputs += WL_DEPTH_UNIT) {
        int32_t x[] = {load(inputs), load(inputs + 4), load(inputs + 8), load(inputs + 12)};
        __asm__("" : "+r"(x[0]), "+r"(x[1]), "+r"(x[2]), "+r"(x[3])); /* loads overlap */
#pragma GCC unroll 4
        for (size_t i = 0; i < WL_DEPTH_UNIT / 4; i++) {
            const int32_t raised = (int32_t)(high_bytes & (uint32_t)x[i] << 8);
            int32_t a;
            __asm__("sxtab16 %0, %1, %2, ror #8" : "=r"(a) : "r"(offsets), "r"(x[i]));
            evens = __smlad(raised, 0x10001, evens);
            *next++ = (quad){a, __ssub16(raised, a)};
        }
    }
    const int32_t start = (int32_t)((uint32_t)evens * (uint32_t)-128);
    const uintptr_t skipped = ROUND_UNITS - 1 - (depth / WL_DEPTH_UNIT - 1) % ROUND_UNITS;
    const dense_job job = {
        scales, output, output + channels, zero, next, quads, {start, start, start, start}, skipped,
    };
    run_dense(weights, &job);
}

// clang-format off
/* One row of four channels, whose inputs are in `x`. It stores them in the history, takes what lay
 * there into `older`, and leaves the loop after the oldest row. Masking leaves each weight times
 * 256. r0 and r2 are the weights and the history, r1 the row's offset and r3 its length. */
#define TAP(x, older)                                                                              \
    "ldr r10, [r0, r1]\n"                                                                          \
    "ldr " older ", [r2, r1]\n"                                                                    \
    "str " x ", [r2, r1]\n"                                                                        \
    "sxtb16 r11, " x "\n"                                                                          \
    "and r12, lr, r10, lsl #8\n"                                                                   \
    "smlabb r4, r11, r12, r4\n"                                                                    \
    "smlatt r6, r11, r12, r6\n"                                                                    \
    "sxtb16 r11, " x ", ror #8\n"                                                                  \
    "and r12, lr, r10\n"                                                                           \
    "smlabb r5, r11, r12, r5\n"                                                                    \
    "smlatt r7, r11, r12, r7\n"                                                                    \
    "subs r1, r1, r3\n"

/* Takes four channels at a time from the newest row to the oldest, moving each word as it goes.
 * The stack holds the newest row's offset, the next inputs and sums, and the end of the sums. */
__attribute__((naked)) static void depthwise(UNUSED const int8_t *weights,
                                             UNUSED const int8_t *inputs, UNUSED int8_t *history,
                                             UNUSED size_t taps, UNUSED size_t channels,
                                             UNUSED int32_t *sums)
{
    __asm__("push {r4-r11, lr}\n"
            "mov r10, r1\n"
            "subs r1, r3, #1\n"
            "ldrd r3, r11, [sp, #36]\n"
            "mul r1, r1, r3\n"
            "add r12, r11, r3, lsl #2\n"
            "mov lr, #0xFF00FF00\n"
            "push {r1, r10, r11, r12}\n"
            "1:\n"
            "ldr r8, [r10], #4\n"
            "strd r10, r11, [sp, #4]\n"
            "movs r4, #0\n"
            "movs r5, #0\n"
            "movs r6, #0\n"
            "movs r7, #0\n"
            "2:\n"
            ".rept 3\n" TAP("r8", "r9") "bmi 3f\n" TAP("r9", "r8") "bmi 3f\n" ".endr\n"
            TAP("r8", "r9")
            "bmi 3f\n"
            "mov r8, r9\n"
            "b 2b\n"
            "3:\n"
            "ldmia sp, {r1, r10, r11, r12}\n"
            "stmia r11!, {r4-r7}\n"
            "adds r0, r0, #4\n"
            "adds r2, r2, #4\n"
            "cmp r11, r12\n"
            "bne 1b\n"
            "add sp, #16\n"
            "pop {r4-r11, pc}\n");
}

/* Naked, because a compiler that keeps a frame pointer cannot spare this many registers. */
__attribute__((naked)) static void requantise(UNUSED const int32_t *sums,
                                              UNUSED const wl_tile_scales *scales,
                                              UNUSED size_t channels, UNUSED int32_t zero,
                                              UNUSED int8_t *output)
{
    __asm__("push {r4-r11, lr}\n"
            "mov r4, r3\n"
            "mov r3, r2\n"
            "ldr r2, [sp, #36]\n"
            "add r3, r3, r2\n"
            "1:\n"
            "ldmia r0!, {r9-r12}\n"
            FOUR_OUTPUTS
            "cmp r2, r3\n"
            "bne 1b\n"
            "pop {r4-r11, pc}\n");
}
// clang-format on

static inline int32_t rescale(int32_t value, wl_scale scale, int32_t zero)
{
    __asm__(RESCALE("%0", "%1", "%2", "%3")
            : "+&r"(value)
            : "r"(scale.fraction), "r"(scale.shift), "r"(zero)
            : "cc");
    return value;
}

static void add(const int8_t *first, const int8_t *second, const wl_addition *addition,
                size_t count, int32_t zero, int8_t *output)
{
    enum { FIRST_ONE = 1 << (WL_ADD_SHIFT - 1), SECOND_ONE = 1 << WL_ADD_SHIFT };
    const wl_scale to_common = addition->second, to_output = addition->sum;
    const int32_t first_bias = (int32_t)in_register((uint32_t)(-addition->first_zero * FIRST_ONE));
    const int32_t second_bias =
        (int32_t)in_register((uint32_t)(-addition->second_zero * SECOND_ONE));
    for (const int8_t *end = output + count; output < end; first += 8, second += 8, output += 8) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            int32_t a = first[i], b = second[i];
            __asm__("" : "+r"(a), "+r"(b)); /* loads overlap */
            const int32_t both =
                rescale(second_bias + b * SECOND_ONE, to_common, first_bias + a * FIRST_ONE);
            int32_t value = rescale(both, to_output, zero);
            __asm__("ssat %0, #8, %0" : "+r"(value));
            output[i] = (int8_t)value;
        }
    }
}

const wl_loops *wl_fastest_loops(void)
{
    static const wl_loops LOOPS = {NULL, depthwise, requantise, add, dense_outputs};
    return &LOOPS;
}

#endif
