/* float16, rounded to the nearest with ties to even, and to infinity if it is too large. */
#ifndef VF_CORE_HALF_H
#define VF_CORE_HALF_H

#include <stdint.h>
#include <string.h>

static inline int32_t vf_bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A float addition does the rounding: adding 2^13 times the value's power of two leaves only the
 * ten fraction bits that a half has. Those bits plus the power's exponent are the result. */
static inline uint16_t vf_half_of(float value)
{
    enum { EXPONENT = 0x7f800000, LEAST_NORMAL = (127 - 14) << 23, HALF_NAN = 0x7e00 };
    const float overflow = 0x1p16F;
    float magnitude = __builtin_fabsf(value);
    magnitude = magnitude < overflow ? magnitude : overflow;

    int32_t power = vf_bits_of(magnitude) & EXPONENT;
    power = power > LEAST_NORMAL ? power : LEAST_NORMAL;
    const int32_t large_bits = power + (13 << 23);
    float large;
    memcpy(&large, &large_bits, sizeof large);

    const int32_t half =
        ((power - LEAST_NORMAL) >> 13) + (vf_bits_of(magnitude + large) - large_bits);
    const int32_t sign = vf_bits_of(value) < 0 ? 0x8000 : 0;
    return (uint16_t)(sign | (__builtin_isnan(value) ? HALF_NAN : half));
}

static inline float vf_float_of_half(uint16_t half)
{
    const int power = half >> 10 & 31, fraction = half & 1023;
    const float finite =
        (float)(power ? 1024 + fraction : 2 * fraction) * (float)(1U << power) * 0x1p-25F;
    const float magnitude = power < 31 ? finite : fraction ? __builtin_nanf("") : __builtin_inff();
    return half & 0x8000 ? -magnitude : magnitude;
}

#endif
