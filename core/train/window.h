#ifndef VF_CORE_TRAIN_WINDOW_H
#define VF_CORE_TRAIN_WINDOW_H

#include "core/analyses/detect/model.h"
#include "core/train/images.h"

/* Sets the model's object and least height to suit the labelled boxes, and its window unless that
 * is given. The object has their usual shape, and as much of a margin as their images leave. Fails
 * with VF_ERR_USAGE if the sizes of the model's HOG then do not fit each other. */
vf_status vf_fit_window(vf_model *model, const vf_images *positives, bool with_trees,
                        vf_error *err);

/* The height of the smallest objects that training imitates. Views that are enlarged more than
 * twice are so blurred that learning them costs accuracy on all others. */
int vf_least_training_height(const vf_model *model);

#endif
