/* Runs a model on a set of test images. */
#ifndef VF_CORE_TRAIN_PREDICT_H
#define VF_CORE_TRAIN_PREDICT_H

#include "core/analyses/detect/detection.h"
#include "core/analyses/detect/model.h"
#include "core/train/context.h"
#include "core/train/images.h"

/* Fills found[i], which starts all zero, with what a search of image i finds with the default
 * settings but this threshold. The caller frees their items even after a failure. */
vf_status vf_detect_in_images(const vf_model *model, const vf_images *images, float threshold,
                              const vf_train_context *context, vf_detections *found, vf_error *err);

#endif
