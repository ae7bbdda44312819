/* Learns a model from labelled images. */
#ifndef VF_CORE_TRAIN_TRAIN_H
#define VF_CORE_TRAIN_TRAIN_H

#include "core/analyses/detect/model.h"
#include "core/train/context.h"
#include "core/train/images.h"

typedef struct {
    vf_hog hog;  /* not yet checked; a window of 0x0 is chosen to suit the boxes */
    int trees;   /* a multiple of VF_TREE_GROUP, or 0 */
    int rounds;  /* of hard-negative mining, for the SVM and again for the trees */
    double cost; /* the SVM's C */
    bool mirror;
    uint64_t seed;
    bool augment; /* see core/train/augment.h */
} vf_train_settings;

/* Gives a model without a label, or leaves it zeroed. `positives` has at least one box, and
 * `negatives` show no such object. The model does not depend on the number of CPUs. Fails with
 * VF_ERR_USAGE if the HOG's sizes do not fit each other, and with VF_ERR_INPUT if an image does
 * not load or no negative holds a window. */
vf_status vf_train(const vf_train_settings *settings, const vf_images *positives,
                   const vf_images *negatives, const vf_train_context *context, vf_model *model,
                   vf_error *err);

#endif
