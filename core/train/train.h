/* Learns a model from labelled images. */
#ifndef VF_CORE_TRAIN_TRAIN_H
#define VF_CORE_TRAIN_TRAIN_H

#include <stdatomic.h>

#include "core/detect/detection.h"
#include "core/detect/model.h"
#include "core/pool.h"
#include "core/train/images.h"

/* Where long work runs, and who watches it. */
typedef struct {
    vf_pool *pool;
    const atomic_int *interrupt; /* non-zero ends the work with VF_ERR_INTERRUPTED; may be NULL */
    /* `done` of `total` parts of the named step are done. One thread calls at a time. May be NULL.
     */
    void (*progress)(void *context, const char *step, int done, int total);
    void *context;
} vf_workshop;

typedef struct {
    vf_hog
        hog;   /* a window of 0x0 is chosen to suit the boxes; vf_hog_check() is yet to be passed */
    int trees; /* a multiple of VF_TREE_GROUP, or 0 */
    int rounds;  /* of hard-negative mining, for the SVM and again for the trees */
    double cost; /* the SVM's C */
    bool mirror;
    uint64_t seed;
} vf_recipe;

/* Gives a model without a label, or leaves it clear. `positives` has at least one box, and
 * `negatives` show no such object. The model does not depend on the number of CPUs. Fails with
 * VF_ERR_USAGE if the recipe's sizes do not fit each other, and with VF_ERR_INPUT if an image does
 * not load or no negative holds a window. */
vf_status vf_train(const vf_recipe *recipe, const vf_images *positives, const vf_images *negatives,
                   const vf_workshop *workshop, vf_model *model, vf_error *err);

/* Fills found[i], which starts all zero, with what a search of image i finds with the default
 * settings but this threshold. The caller frees their items even after a failure. */
vf_status vf_detect_in_images(const vf_model *model, const vf_images *images, float threshold,
                              const vf_workshop *workshop, vf_detections *found, vf_error *err);

#endif
