/* The inner loops for a host that scores hours of audio: AVX2, and AVX-512's VNNI if it has it. */
#include "sums.h"

#ifdef WL_SUMS_X86

#include <cpuid.h>
#include <immintrin.h>
#include <stdbool.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2")))
#define VNNI __attribute__((target("avx2,avx512vl,avx512vnni")))
#define INLINE __attribute__((always_inline)) inline

enum {
    LANES = 8, /* int32 in a vector of AVX2 */
    BATCH = 4, /* groups of WL_TILE_CHANNELS outputs that share each load of the inputs */
    BATCH_CHANNELS = BATCH * WL_TILE_CHANNELS,
};

AVX2 static inline __m128i load_16(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

AVX2 static inline __m256i load_32(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

/* Loads the inputs of two tiles, and repeats each four for the channels of its tile. */
AVX2 static inline __m256i load_spread(const void *inputs)
{
    return _mm256_permutevar8x32_epi32(_mm256_castsi128_si256(_mm_loadl_epi64(inputs)),
                                       _mm256_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1));
}

AVX2 static inline __m128i sum_of_halves(__m256i both)
{
    return _mm_add_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
}

/* Eight inputs, in the terms of sums.h. */
typedef struct {
    __m256i a, b;
} pairs;

/* One vector holds two tiles. `groups` is a constant, 1 or BATCH. */
AVX2 static INLINE void groups_avx2(const int8_t *weights, const pairs *inputs, size_t depth,
                                    __m256i start, size_t groups, int32_t *sums)
{
    const __m256i low_bytes = _mm256_set1_epi16(0xFF);
    __m256i totals[BATCH] = {start, start, start, start};
    for (const pairs *end = inputs + depth / 8; inputs < end; inputs++, weights += sizeof start) {
#pragma GCC unroll 4
        for (size_t k = 0; k < groups; k++) {
            const __m256i h = load_32(weights + k * WL_TILE_CHANNELS * depth);
            const __m256i u = _mm256_and_si256(h, low_bytes);
            totals[k] = _mm256_add_epi32(totals[k], _mm256_madd_epi16(h, inputs->a));
            totals[k] = _mm256_add_epi32(totals[k], _mm256_madd_epi16(u, inputs->b));
        }
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < groups; k++) {
        _mm_storeu_si128((void *)(sums + k * WL_TILE_CHANNELS), sum_of_halves(totals[k]));
    }
}

AVX2 static void dense_avx2(const int8_t *weights, const int8_t *inputs, size_t depth,
                            size_t channels, int32_t *sums)
{
    pairs prepared[WL_MAX_CHANNELS / 8];
    __m256i start = _mm256_setzero_si256();
    for (size_t i = 0; i < depth / 8; i++) {
        const __m256i x = load_spread(inputs + 8 * i);
        const __m256i evens = _mm256_slli_epi16(x, 8);
        const __m256i a =
            _mm256_sub_epi16(_mm256_srai_epi16(x, 8), _mm256_set1_epi16(WL_ODD_INPUT_OFFSET));
        prepared[i] = (pairs){a, _mm256_sub_epi16(evens, a)};
        start = _mm256_add_epi32(start, _mm256_madd_epi16(evens, _mm256_set1_epi16(-128)));
    }
    size_t first = 0;
    for (; first + BATCH_CHANNELS <= channels; first += BATCH_CHANNELS) {
        groups_avx2(weights + first * depth, prepared, depth, start, BATCH, sums + first);
    }
    for (; first < channels; first += WL_TILE_CHANNELS) {
        groups_avx2(weights + first * depth, prepared, depth, start, 1, sums + first);
    }
}

/* VNNI multiplies unsigned bytes by signed ones. So the even weights, which are stored unsigned,
 * meet their inputs, and the odd ones meet -a, which is never negative. The bytes between are 0. */
typedef struct {
    __m256i evens, odds;
} alternates;

/* In assembly because GCC moves the intrinsic's sum to another register and back in each round. */
VNNI static INLINE void add_products(__m256i *sums, __m256i unsigned_bytes, __m256i signed_bytes)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(*sums) : "v"(unsigned_bytes), "v"(signed_bytes));
}

/* Otherwise as above. Vectors of 512 bits would slow the clock by about what they gain. */
VNNI static INLINE void groups_vnni(const int8_t *weights, const alternates *inputs, size_t depth,
                                    __m256i common, size_t groups, int32_t *sums)
{
    __m256i added[BATCH] = {{0}}, taken[BATCH] = {common, common, common, common};
    for (const alternates *end = inputs + depth / 8; inputs < end;
         inputs++, weights += sizeof common) {
#pragma GCC unroll 4
        for (size_t k = 0; k < groups; k++) {
            const __m256i tiles = load_32(weights + k * WL_TILE_CHANNELS * depth);
            add_products(&added[k], tiles, inputs->evens);
            add_products(&taken[k], inputs->odds, tiles);
        }
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < groups; k++) {
        const __m128i total = sum_of_halves(_mm256_sub_epi32(added[k], taken[k]));
        _mm_storeu_si128((void *)(sums + k * WL_TILE_CHANNELS), _mm_slli_epi32(total, 8));
    }
}

VNNI static void dense_vnni(const int8_t *weights, const int8_t *inputs, size_t depth,
                            size_t channels, int32_t *sums)
{
    const __m256i low_bytes = _mm256_set1_epi16(0xFF);
    alternates prepared[WL_MAX_CHANNELS / 8];
    __m256i common = _mm256_setzero_si256();
    for (size_t i = 0; i < depth / 8; i++) {
        const __m256i x = load_spread(inputs + 8 * i);
        const __m256i negated = _mm256_sub_epi8(_mm256_set1_epi8(WL_ODD_INPUT_OFFSET), x);
        prepared[i] =
            (alternates){_mm256_and_si256(low_bytes, x), _mm256_andnot_si256(low_bytes, negated)};
        add_products(&common, _mm256_set1_epi8(INT8_MIN), prepared[i].evens);
    }
    size_t first = 0;
    for (; first + BATCH_CHANNELS <= channels; first += BATCH_CHANNELS) {
        groups_vnni(weights + first * depth, prepared, depth, common, BATCH, sums + first);
    }
    for (; first < channels; first += WL_TILE_CHANNELS) {
        groups_vnni(weights + first * depth, prepared, depth, common, 1, sums + first);
    }
}

/* Sixteen channels at a time, from the newest row to the oldest. An int16 holds any one product,
 * and as either half of an int32 it is added to the even channels' sums or to the odd ones'. */
AVX2 static void depthwise(const int8_t *weights, const int8_t *inputs, int8_t *history,
                           size_t taps, size_t channels, int32_t *sums)
{
    if (channels % (2 * LANES) != 0) {
        wl_portable_loops.depthwise(weights, inputs, history, taps, channels, sums);
        return;
    }
    const __m256i take_even = _mm256_set1_epi32(256), take_odd = _mm256_set1_epi32(256 << 16);
    for (size_t first = 0; first < channels; first += 2 * LANES) {
        __m256i even = _mm256_setzero_si256(), odd = even;
        __m128i x = load_16(inputs + first);
        for (size_t tap = taps; tap-- > 0;) {
            const size_t at = tap * channels + first;
            const __m256i products = _mm256_mullo_epi16(
                _mm256_cvtepi8_epi16(x), _mm256_cvtepi8_epi16(load_16(weights + at)));
            even = _mm256_add_epi32(even, _mm256_madd_epi16(products, take_even));
            odd = _mm256_add_epi32(odd, _mm256_madd_epi16(products, take_odd));
            const __m128i older = load_16(history + at);
            _mm_storeu_si128((void *)(history + at), x);
            x = older;
        }
        const __m256i low = _mm256_unpacklo_epi32(even, odd),
                      high = _mm256_unpackhi_epi32(even, odd);
        _mm256_storeu_si256((void *)(sums + first), _mm256_permute2x128_si256(low, high, 0x20));
        _mm256_storeu_si256((void *)(sums + first + LANES),
                            _mm256_permute2x128_si256(low, high, 0x31));
    }
}

/* As in sums.c. */
AVX2 static inline __m256i rescale(__m256i values, __m256i fractions, __m256i shifts, int32_t zero)
{
    const __m256i half = _mm256_set1_epi64x(INT64_C(1) << 31);
    const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(values, fractions), half);
    const __m256i odd = _mm256_add_epi64(
        _mm256_mul_epi32(_mm256_srli_epi64(values, 32), _mm256_srli_epi64(fractions, 32)), half);
    const __m256i parts = _mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA);
    const __m256i products = _mm256_add_epi32(values, parts);
    const __m256i doubled =
        _mm256_add_epi32(_mm256_add_epi32(products, products), _mm256_srai_epi32(products, 31));
    const __m256i halves = _mm256_srav_epi32(doubled, shifts);
    return _mm256_srai_epi32(_mm256_add_epi32(halves, _mm256_set1_epi32(2 * zero + 1)), 1);
}

AVX2 static inline void store_saturated(__m256i values, int8_t *output)
{
    const __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
    _mm_storel_epi64((void *)output, _mm_packs_epi16(shorts, shorts));
}

AVX2 static INLINE void requantise_two(__m256i sums, const wl_tile_scales *low,
                                       const wl_tile_scales *high, int32_t zero, int8_t *output)
{
    const __m256i biases = _mm256_set_m128i(load_16(high->biases), load_16(low->biases));
    const __m256i fractions = _mm256_set_m128i(load_16(high->fractions), load_16(low->fractions));
    int32_t shifts[2];
    memcpy(&shifts[0], low->shifts, sizeof low->shifts);
    memcpy(&shifts[1], high->shifts, sizeof high->shifts);
    const __m128i packed = _mm_setr_epi32(shifts[0], shifts[1], 0, 0);
    const __m256i values = _mm256_add_epi32(_mm256_srai_epi32(sums, 8), biases);
    store_saturated(rescale(values, fractions, _mm256_cvtepu8_epi32(packed), zero), output);
}

/* Two tiles at a time. A last one alone is done twice, and spills into the output's slack. */
AVX2 static void requantise(const int32_t *sums, const wl_tile_scales *scales, size_t channels,
                            int32_t zero, int8_t *output)
{
    for (; channels >= LANES; channels -= LANES, sums += LANES, scales += 2, output += LANES) {
        requantise_two(load_32(sums), scales, scales + 1, zero, output);
    }
    if (channels > 0) {
        requantise_two(_mm256_broadcastsi128_si256(load_16(sums)), scales, scales, zero, output);
    }
}

AVX2 static inline __m256i load_centred(const int8_t *bytes, int32_t zero)
{
    return _mm256_sub_epi32(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)bytes)),
                            _mm256_set1_epi32(zero));
}

AVX2 static inline __m256i rescale_all(__m256i values, wl_scale scale, int32_t zero)
{
    return rescale(values, _mm256_set1_epi32(scale.fraction), _mm256_set1_epi32(scale.shift), zero);
}

AVX2 static void add(const int8_t *first, const int8_t *second, const wl_addition *addition,
                     size_t count, int32_t zero, int8_t *output)
{
    const wl_addition by = *addition;
    for (size_t i = 0; i < count; i += LANES) {
        const __m256i a =
            _mm256_slli_epi32(load_centred(first + i, by.first_zero), WL_ADD_SHIFT - 1);
        const __m256i raised =
            _mm256_slli_epi32(load_centred(second + i, by.second_zero), WL_ADD_SHIFT);
        const __m256i both = _mm256_add_epi32(a, rescale_all(raised, by.second, 0));
        store_saturated(rescale_all(both, by.sum, zero), output + i);
    }
}

static bool has_all(uint32_t bits, uint32_t wanted)
{
    return (bits & wanted) == wanted;
}

/* Asks the processor itself: not every system's runtime has __builtin_cpu_supports. */
const wl_loops *wl_fastest_loops(void)
{
    enum { AVX_STATE = 0x06, AVX512_STATE = 0xE6 }; /* in XCR0: the registers that the OS saves */
    static const wl_loops WITH_AVX2 = {dense_avx2, depthwise, requantise, add, NULL};
    static const wl_loops WITH_VNNI = {dense_vnni, depthwise, requantise, add, NULL};
#ifdef WL_NO_VNNI
    const bool may_use_vnni = false;
#else
    const bool may_use_vnni = true;
#endif
    uint32_t a, b, c, d, saved;
    __cpuid(1, a, b, c, d);
    if (!has_all(c, bit_OSXSAVE | bit_AVX) || !__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
        return &wl_portable_loops;
    }
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (may_use_vnni && has_all(saved, AVX512_STATE) && has_all(b, bit_AVX512VL) &&
        has_all(c, bit_AVX512VNNI)) {
        return &WITH_VNNI;
    }
    return has_all(saved, AVX_STATE) && has_all(b, bit_AVX2) ? &WITH_AVX2 : &wl_portable_loops;
}

#endif
