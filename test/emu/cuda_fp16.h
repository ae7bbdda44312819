/* The little of CUDA's half precision that the kernels use. */
#ifndef VF_TEST_EMU_CUDA_FP16_H
#define VF_TEST_EMU_CUDA_FP16_H

#include <cmath>

#include "core/half.h"
#include "test/emu/cuda_runtime.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's */
struct __half {
    uint16_t bits;
};

struct alignas(4) __half2 {
    __half x, y;
};

inline __half __float2half_rn(float value)
{
    return { vf_half_of(value) };
}

inline float __half2float(__half value)
{
    return vf_float_of_half(value.bits);
}

inline __half2 __floats2half2_rn(float x, float y)
{
    return { __float2half_rn(x), __float2half_rn(y) };
}

inline float2 __half22float2(__half2 pair)
{
    return { __half2float(pair.x), __half2float(pair.y) };
}

inline __half2 __hmax2(__half2 a, __half2 b)
{
    const float2 p = __half22float2(a), q = __half22float2(b);
    return __floats2half2_rn(fmaxf(p.x, q.x), fmaxf(p.y, q.y));
}

inline __half2 __hmin2(__half2 a, __half2 b)
{
    const float2 p = __half22float2(a), q = __half22float2(b);
    return __floats2half2_rn(fminf(p.x, q.x), fminf(p.y, q.y));
}
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
