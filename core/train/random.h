/* Random numbers that depend on a seed and on what they are for, never on the order of the work. */
#ifndef VF_CORE_TRAIN_RANDOM_H
#define VF_CORE_TRAIN_RANDOM_H

#include <stdint.h>

/* A new seed from a seed and a number, by the mixing function of SplitMix64. */
static inline uint64_t vf_seed_for(uint64_t seed, uint64_t number)
{
    uint64_t z = seed + (number + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* In [low, high). Moves the seed on. */
static inline double vf_random(uint64_t *seed, double low, double high)
{
    *seed = vf_seed_for(*seed, 0);
    return low + (high - low) * (double)(*seed >> 11) * 0x1p-53;
}

static inline int vf_random_below(uint64_t *seed, int count)
{
    return (int)vf_random(seed, 0, count);
}

#endif
