/* The stages that compare two grey frames. Their results are the same bits on every back end. */
#ifndef VF_CORE_ANALYSES_DIFF_STAGES_H
#define VF_CORE_ANALYSES_DIFF_STAGES_H

#include "core/analyses/tensor/lookup.h"
#include "core/backend.h"

/* For each pair a picture without padding: the absolute difference, looked up if there are tables.
 * Elements are counted from the start of their picture. */
typedef struct {
    vf_byte_planes in;
    vf_pairs pairs;
    vf_lookup lookup; /* of 1 byte */
    uint8_t *out;
} vf_subtract;

typedef struct {
    uint32_t total;   /* of the absolute differences */
    uint32_t changed; /* how many exceed the threshold */
} vf_diff_sums;

/* Sums for each pair, in it for each area, and in that for each row. The masks are those of
 * core/frame/areas.h. */
typedef struct {
    vf_byte_planes in;
    vf_pairs pairs;
    uint8_t threshold;
    const uint8_t *masks;
    int areas;
    vf_diff_sums *out;
} vf_sum_diffs;

typedef struct vf_diff_stages {
    void (*subtract)(vf_backend *be, const vf_subtract *stage);
    void (*sum_diffs)(vf_backend *be, const vf_sum_diffs *stage);
} vf_diff_stages;

VF_PIXEL uint8_t vf_difference(uint8_t a, uint8_t b)
{
    return (uint8_t)((a > b ? a : b) - (a > b ? b : a));
}

#endif
