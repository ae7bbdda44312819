/* The maths of one element, valid as C11 and as CUDA C++. exp and log are good to about 1e-6: a GPU
 * has instructions for them, and the CPU's vectorise and do not depend on the C library. */
#ifndef VF_CORE_NN_MATHS_H
#define VF_CORE_NN_MATHS_H

#include <string.h>

#include "core/nn/tensor.h"

VF_PIXEL float vf_nn_quotient(float a, float b)
{
#ifdef __CUDA_ARCH__
    return __fdividef(a, b);
#else
    return a / b;
#endif
}

/* x is first limited to 80 either way. */
VF_PIXEL float vf_nn_exp(float x)
{
    x = vf_clampf(x, -80, 80);
#ifdef __CUDA_ARCH__
    return __expf(x);
#else
    /* x = n ln 2 + r, with ln 2 in two parts so that the first product is exact. */
    const int biased = (int)(x * 1.44269504F + 127.5F);
    const float n = (float)(biased - 127), r = x - n * 0.693359375F + n * 2.12194440e-4F;
    const int32_t bits = biased << 23;
    float power;
    memcpy(&power, &bits, sizeof power);
    const float tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720)));
    return power * (1 + r * (1 + r * (0.5F + r * tail)));
#endif
}

/* x is positive and normal. */
VF_PIXEL float vf_nn_log(float x)
{
#ifdef __CUDA_ARCH__
    return __logf(x);
#else
    /* x = 2^n m, with m between the roots of 1/2 and 2, and ln m = 2 atanh s. */
    enum { ROOT_OF_HALF = 0x3f3504f3 };
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t n = (bits - ROOT_OF_HALF) >> 23;
    bits -= n * (1 << 23);
    float m;
    memcpy(&m, &bits, sizeof m);
    const float s = (m - 1) / (m + 1), q = s * s;
    return (float)n * 0.693147181F + s * (2 + q * (2.0F / 3 + q * (2.0F / 5 + q * (2.0F / 7))));
#endif
}

VF_PIXEL float vf_nn_sigmoid(float x)
{
    return vf_nn_quotient(1, 1 + vf_nn_exp(-x));
}

VF_PIXEL float vf_nn_silu(float x)
{
    return vf_nn_quotient(x, 1 + vf_nn_exp(-x));
}

VF_PIXEL float vf_nn_tanh(float x)
{
    return 2 * vf_nn_sigmoid(2 * x) - 1;
}

VF_PIXEL float vf_nn_sinh(float x)
{
    const float power = vf_nn_exp(x);
    return (power - vf_nn_quotient(1, power)) / 2;
}

/* |x| is below 1e19. */
VF_PIXEL float vf_nn_asinh(float x)
{
    const float magnitude = vf_nn_log(fabsf(x) + vf_fast_sqrt(x * x + 1));
    return x < 0 ? -magnitude : magnitude;
}

VF_PIXEL float vf_nn_saturated(float x)
{
    return vf_clampf(x, -VF_NN_LARGEST, VF_NN_LARGEST);
}

/* What vf_nn_normalisation multiplies a cell by, given the sum of its squares. */
VF_PIXEL float vf_nn_inverse_length(float square)
{
    return 1 / vf_maxf(sqrtf(square), 1e-4F);
}

VF_PIXEL float vf_nn_gated(float state, float gate, float proposal)
{
    return vf_lerp(state, vf_nn_tanh(proposal), vf_nn_sigmoid(gate));
}

#endif
