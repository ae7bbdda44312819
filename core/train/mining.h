/* Hard-negative mining. */
#ifndef VF_CORE_TRAIN_MINING_H
#define VF_CORE_TRAIN_MINING_H

#include "core/train/samples.h"

typedef struct {
    int wanted;
    bool at_random; /* among the windows that have a score, rather than the hardest */
    uint64_t seed;  /* also varies the scales, and which images are flipped */
    bool augment;
    bool parts; /* the images have objects, and only small windows within those count */
} vf_mining_settings;

/* Searches the images, and adds at most the wanted number of windows to the samples. The hardest
 * are those that score best, and better than their neighbours. */
vf_status vf_mine(const vf_model *model, const vf_images *images, vf_mining_settings settings,
                  const vf_train_context *context, vf_samples *samples, vf_error *err);

#endif
