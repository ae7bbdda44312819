/* Small functions for per-pixel maths, valid as C11 and as CUDA C++. They stand in for fminf,
 * floorf and the like, which keep loops from vectorising. */
#ifndef VF_CORE_MATHS_H
#define VF_CORE_MATHS_H

#include <math.h>

#ifdef __CUDACC__
#define VF_PIXEL static __host__ __device__ __forceinline__
#else
#define VF_PIXEL static inline __attribute__((always_inline))
#endif

/* Small arrays stay in registers only if the loops over them are unrolled. */
#if defined(__CUDACC__) || defined(__clang__)
#define VF_UNROLL _Pragma("unroll")
#else
#define VF_UNROLL _Pragma("GCC unroll 16")
#endif

VF_PIXEL int vf_min(int a, int b)
{
    return a < b ? a : b;
}

VF_PIXEL int vf_max(int a, int b)
{
    return a > b ? a : b;
}

VF_PIXEL int vf_clamp(int value, int low, int high)
{
    return vf_min(vf_max(value, low), high);
}

VF_PIXEL int vf_divide_up(int count, int divisor)
{
    return (count + divisor - 1) / divisor;
}

/* For a NaN, these three return b or the limit. */
VF_PIXEL float vf_minf(float a, float b)
{
    return a < b ? a : b;
}

VF_PIXEL float vf_maxf(float a, float b)
{
    return a > b ? a : b;
}

VF_PIXEL float vf_clampf(float value, float low, float high)
{
    return vf_minf(vf_maxf(value, low), high);
}

/* The value must fit an int. */
VF_PIXEL int vf_floor(float value)
{
    const int truncated = (int)value;
    return truncated - ((float)truncated > value);
}

/* The value must fit an int, and not be negative. */
VF_PIXEL int vf_round(float value)
{
    return (int)(value + 0.5F); /* NOLINT(bugprone-incorrect-roundings) */
}

VF_PIXEL float vf_lerp(float a, float b, float weight)
{
    return a + weight * (b - a);
}

/* Reflects any index into [0, count), edge included: -1 is 0, and -2 is 1. */
VF_PIXEL int vf_reflect(int index, int count)
{
    if (index >= 0 && index < count)
        return index;
    const int folded = (index < 0 ? -1 - index : index) % (2 * count);
    return folded < count ? folded : 2 * count - 1 - folded;
}

/* a / b and sqrtf(a), to the bit, where b is from 1e-15 to 1e15 and a is that or 0. CUDA's own
 * division and root take the same steps, but branch to far slower code for 0 and outside that
 * range. */
VF_PIXEL float vf_fast_divide(float a, float b)
{
#ifdef __CUDA_ARCH__
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(b));
    const float inverse = fmaf(guess, fmaf(-b, guess, 1), guess), quotient = a * inverse;
    return fmaf(inverse, fmaf(-b, quotient, a), quotient);
#else
    return a / b;
#endif
}

VF_PIXEL float vf_fast_sqrt(float a)
{
#ifdef __CUDA_ARCH__
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(a, 1e-15F)));
    const float root = a * inverse;
    return fmaf(fmaf(-root, root, a), 0.5F * inverse, root);
#else
    return sqrtf(a);
#endif
}

/* a * b + c. A GPU rounds once; CPUs round twice, since not all of them can do otherwise. For
 * solvers that damp rounding errors: everything else gives the same bits on both. */
VF_PIXEL float vf_multiply_add(float a, float b, float c)
{
#ifdef __CUDA_ARCH__
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

#endif
