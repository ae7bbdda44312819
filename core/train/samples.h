/* Training samples: windows as the features of the part of the model that is being learnt. That is
 * the trees if the model has any, and else the SVM. */
#ifndef VF_CORE_TRAIN_SAMPLES_H
#define VF_CORE_TRAIN_SAMPLES_H

#include "core/train/detector.h"

/* A row for each window. For the SVM it is floats in the order of the weights. For trees it is a
 * byte for each probe, at vf_probe_offset(probe, squares across the window). The owner frees it. */
typedef struct {
    uint8_t *rows;
    size_t row_bytes;
    int count;
} vf_samples;

/* An empty set. */
vf_samples vf_samples_for(const vf_model *model);

static inline void *vf_sample_at(const vf_samples *samples, int index)
{
    return samples->rows + (size_t)index * samples->row_bytes;
}

/* Makes room for so many after the last, without counting them. */
vf_status vf_samples_reserve(vf_samples *samples, int more, vf_error *err);

/* Copies a window of a scale whose pass was the search's last. */
void vf_sample_take(void *row, const vf_search *search, const vf_scale *scale, int x, int y);

/* Turns one in eight frames grey, so that the model also works on footage without colour. */
void vf_maybe_drop_colour(vf_byte_planes frame, uint64_t *seed);

#endif
