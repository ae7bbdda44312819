/* SiLU on whole vectors, with half the instructions of vf_nn_silu(). YOLO networks have one after
 * nearly every layer. */
#ifndef VF_CORE_CPU_STAGES_NN_SILU_H
#define VF_CORE_CPU_STAGES_NN_SILU_H

#include "core/cpu/stages/nn/parts.h"

typedef uint32_t words __attribute__((vector_size(sizeof(floats))));

VF_PIXEL floats multiply_add_each(floats a, floats b, floats c)
{
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(a, b, c);
#else
    return a * b + c;
#endif
}

VF_PIXEL floats limited(floats x, float most)
{
#if defined(__AVX512F__)
    return _mm512_min_ps(_mm512_max_ps(x, _mm512_set1_ps(-most)), _mm512_set1_ps(most));
#elif defined(__AVX2__)
    return _mm256_min_ps(_mm256_max_ps(x, _mm256_set1_ps(-most)), _mm256_set1_ps(most));
#else
    for (int i = 0; i < LANES; i++)
        x[i] = vf_clampf(x[i], -most, most);
    return x;
#endif
}

/* Saturated. e^-x = 2^n 2^r, where adding `shift` rounds to n and leaves a float's exponent for it
 * in the lowest bits. The series of 2^r is good to 2e-7. */
VF_PIXEL floats silu(floats x)
{
    const float shift = 0x1.8p23F + 127;
    const floats zero = { 0 }, one = zero + 1;
    const floats t = limited(x * -1.44269504F, 60), shifted = t + shift, r = t - (shifted - shift);
    const floats square = r * r;
    const floats low = multiply_add(r, 0.693147181F, one);
    const floats middle = multiply_add(r, 5.55041087e-2F, zero + 0.240226507F);
    const floats high = multiply_add(square, 1.54035304e-4F,
                                     multiply_add(r, 1.33335581e-3F, zero + 9.61812911e-3F));
    const floats series = multiply_add_each(square, multiply_add_each(square, high, middle), low);
    return limited(x, VF_NN_LARGEST) /
           multiply_add_each(series, (floats)((words)shifted << 23), one);
}

/* A vector may be wider than the last packet of a cell. `left` counts the cell's channels from
 * here. */
VF_PIXEL floats load_channels(const float *from, int left)
{
#ifdef __AVX512F__
    if (left < LANES)
        return _mm512_maskz_loadu_ps(0xff, from);
#endif
    (void)left;
    return *(const floats *)from;
}

VF_PIXEL void store_channels(float *to, floats values, int left)
{
#ifdef __AVX512F__
    if (left < LANES) {
        _mm512_mask_storeu_ps(to, 0xff, values);
        return;
    }
#endif
    (void)left;
    *(floats *)to = values;
}

#endif
