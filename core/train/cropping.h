/* Crops the labelled objects out of their images, as training samples. */
#ifndef VF_CORE_TRAIN_CROPPING_H
#define VF_CORE_TRAIN_CROPPING_H

#include "core/train/samples.h"

typedef struct {
    int wanted;
    bool mirror;
    bool parts; /* take only a part of each object, as a negative */
    uint64_t seed;
    bool augment;
} vf_crop_settings;

/* Fills samples, which has none yet, with equally many views of each labelled object: about as many
 * in all as are wanted, and at least one of each, or mirrored two. They vary as a search's windows
 * do: in place, in size, and in how far a small object was enlarged. */
vf_status vf_crop_objects(const vf_model *model, const vf_images *images, vf_crop_settings settings,
                          const vf_train_context *context, vf_samples *samples, vf_error *err);

#endif
