/* The two things that Cython cannot say: a prefetch, and vector instructions chosen at run time. */
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
/* Without the empty statement, GCC deletes a function that only prefetches. */
#define prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
#else
#define prefetch(address) ((void)0)
#endif

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define has_vector_split() __builtin_cpu_supports("avx512f")

/* Does what `split` in _top_k.pyx does, in the same order. `spare` needs room for 8 more keys. */
__attribute__((target("avx512f,popcnt"))) static inline ptrdiff_t
vector_split(int64_t *keys, ptrdiff_t size, int64_t pivot, int64_t *spare) {
    const __m512i pivots = _mm512_set1_epi64(pivot);
    ptrdiff_t above = 0, below = 0;
    for (ptrdiff_t i = 0; i < size; i += 8) {
        __mmask8 valid = size - i >= 8 ? 0xFF : (1 << (size - i)) - 1;
        __m512i eight = _mm512_mask_loadu_epi64(pivots, valid, keys + i);
        __mmask8 high = _mm512_cmpgt_epi64_mask(eight, pivots), low = _mm512_cmplt_epi64_mask(eight, pivots);
        _mm512_mask_storeu_epi64(keys + above, valid, _mm512_maskz_compress_epi64(high, eight));
        _mm512_storeu_si512(spare + below, _mm512_maskz_compress_epi64(low, eight));
        above += __builtin_popcount(high);
        below += __builtin_popcount(low);
    }
    return above;
}
#else
#define has_vector_split() 0
#define vector_split(keys, size, pivot, spare) 0
#endif
