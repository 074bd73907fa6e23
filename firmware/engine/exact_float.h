/* Include this first in each source that computes with floats. It keeps the compiler from fusing
 * or reordering operations, which would change the last bits, even under -Ofast. Only Clang's
 * -ffp-contract=fast, which is defined to ignore pragmas, gets past it. */
#ifndef WL_EXACT_FLOAT_H
#define WL_EXACT_FLOAT_H

#if defined(__clang__)
#pragma clang fp reassociate(off) contract(off)
#if defined(__FAST_MATH__) && defined(__x86_64__)
#pragma float_control(precise, on)
#pragma clang fp contract(off) exceptions(maytrap)
#endif
#elif defined(__GNUC__)
#pragma GCC optimize("no-fast-math", "fp-contract=off")
#ifdef __FMA__ /* GCC 12's vectoriser fuses a complex multiplication regardless */
#pragma GCC optimize("no-tree-loop-vectorize", "no-tree-slp-vectorize")
#endif
#elif defined(_MSC_VER)
#pragma float_control(precise, on)
#pragma fp_contract(off)
#else
#pragma STDC FP_CONTRACT OFF
#endif

#endif
