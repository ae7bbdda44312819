/* Conversions of one value that several formats share, written so that loops vectorise. */
#ifndef VF_IO_FORMATS_SAMPLES_H
#define VF_IO_FORMATS_SAMPLES_H

#include <math.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are written in the host's byte order");

/* Also compiles a function for AVX2, as plain x86-64 has poor shuffles for packing and
 * interleaving. ThreadSanitizer cannot run the code that chooses among the clones. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VF_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VF_VECTORISED
#endif

/* The nearest of 0..255, with ties to even as in denseflow. */
static inline uint8_t vf_nearest_byte(double level)
{
    /* Doubles of this size are whole numbers, so adding it rounds. */
    const double whole = 0x1p52;
    level = level > 0 ? level : 0;
    level = level < 255 ? level : 255;
    return (uint8_t)(int32_t)(level + whole - whole);
}

/* Maps -bound..bound to 0..255. */
static inline uint8_t vf_quantise(float value, double bound)
{
    return vf_nearest_byte(255 * (value + bound) / (2 * bound));
}

/* 1 if vf_quantise() clips the value: it lies over half a level beyond the bound. Otherwise 0. */
static inline int vf_is_clipped(float value, double bound)
{
    return fabsf(value) > (float)(bound * (256.0 / 255));
}

#endif
