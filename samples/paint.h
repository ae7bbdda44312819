/* Colours, procedural texture and PPM pixels, for the programs that render the sample clips. */
#ifndef VF_SAMPLES_PAINT_H
#define VF_SAMPLES_PAINT_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    double r, g, b;
} colour;

static inline double between(double a, double b, double share)
{
    return a + (b - a) * share;
}

static inline double ease(double t)
{
    t = fmin(fmax(t, 0), 1);
    return t * t * (3 - 2 * t);
}

static inline colour mix(colour a, colour b, double share)
{
    return (colour){ between(a.r, b.r, share), between(a.g, b.g, share), between(a.b, b.b, share) };
}

static inline colour lit(colour c, double light)
{
    return (colour){ c.r * light, c.g * light, c.b * light };
}

/* A fixed number from -0.5 to 0.5 for each point of the integer grid. */
static inline double lattice(int x, int y)
{
    uint32_t bits = (uint32_t)x * 2654435761U + (uint32_t)y * 40503U;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 15) * 2654435761U;
    return (double)bits / UINT32_MAX - 0.5;
}

static inline double noise(double x, double y)
{
    const int left = (int)floor(x), top = (int)floor(y);
    const double across = ease(x - left);
    return between(between(lattice(left, top), lattice(left + 1, top), across),
                   between(lattice(left, top + 1), lattice(left + 1, top + 1), across),
                   ease(y - top));
}

/* Noise with features from `size` pixels down to two; `roughness` weighs each finer octave. */
static inline double grain(double x, double y, int size, double roughness)
{
    double sum = 0, weight = 1;
    for (; size >= 2; size /= 2) {
        sum += weight * noise(x / size + size, y / size);
        weight *= roughness;
    }
    return sum;
}

/* The mean colour of a scene over the pixel whose top left corner is at x, y. */
static inline colour antialiased(colour (*scene)(double x, double y, double time), int x, int y,
                                 double time)
{
    enum { SIDE = 2 };
    colour mean = { 0 };
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            mean = mix(mean, scene(x + (column + 0.5) / SIDE, y + (row + 0.5) / SIDE, time),
                       1.0 / (row * SIDE + column + 1));
    return mean;
}

static inline void put_level(double level)
{
    putchar((int)lround(255 * fmin(fmax(level, 0), 1)));
}

static inline void put_pixel(colour c)
{
    put_level(c.r);
    put_level(c.g);
    put_level(c.b);
}

#endif
