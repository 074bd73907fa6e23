/* The dense sums for a host that scores hours of audio. One vector holds two tiles. */
#include "sums.h"

#ifdef WL_SUMS_AVX2

#include <immintrin.h>

enum { VECTOR_INPUTS = 8 };

__attribute__((target("avx2"))) void wl_dense_sums_avx2(const int8_t *weights, const int8_t *inputs,
                                                        size_t depth, size_t channels,
                                                        int32_t *sums)
{
    wl_quad quads[WL_MAX_CHANNELS / 4];
    const __m128i start = _mm_set1_epi32(wl_prepare_quads(inputs, depth, quads));
    const size_t count = depth / VECTOR_INPUTS;

    __m256i a[WL_MAX_CHANNELS / VECTOR_INPUTS], b[WL_MAX_CHANNELS / VECTOR_INPUTS];
    for (size_t i = 0; i < count; i++) {
        const __m256i two = _mm256_castsi128_si256(_mm_loadu_si128((const void *)&quads[2 * i]));
        a[i] = _mm256_permutevar8x32_epi32(two, _mm256_setr_epi32(0, 0, 0, 0, 2, 2, 2, 2));
        b[i] = _mm256_permutevar8x32_epi32(two, _mm256_setr_epi32(1, 1, 1, 1, 3, 3, 3, 3));
    }

    const __m256i low_bytes = _mm256_set1_epi16(0xFF);
    for (size_t first = 0; first < channels; first += WL_TILE_CHANNELS) {
        __m256i by_a = _mm256_setzero_si256(), by_b = by_a;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++, weights += sizeof(__m256i)) {
            const __m256i h = _mm256_loadu_si256((const void *)weights);
            by_a = _mm256_add_epi32(by_a, _mm256_madd_epi16(h, a[i]));
            by_b = _mm256_add_epi32(by_b, _mm256_madd_epi16(_mm256_and_si256(h, low_bytes), b[i]));
        }
        const __m256i both = _mm256_add_epi32(by_a, by_b);
        const __m128i total =
            _mm_add_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
        _mm_storeu_si128((void *)(sums + first), _mm_srai_epi32(_mm_add_epi32(total, start), 8));
    }
}

#endif
