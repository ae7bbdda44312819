/* Processes a set of images in parallel, with a detector instance for each thread. */
#ifndef VF_CORE_TRAIN_DETECTOR_H
#define VF_CORE_TRAIN_DETECTOR_H

#include "core/analyses/detect/search.h"
#include "core/train/context.h"
#include "core/train/images.h"

typedef struct {
    vf_backend *be; /* a CPU, so its memory is the host's */
    vf_search search;
    float *scores;
} vf_train_detector;

/* Plans and starts the detector's search, in place of the one before, and begins it on the frame.
 * With no pass_pixels in the range, each pass has one scale. */
vf_status vf_train_detector_begin(vf_train_detector *detector, const vf_model *model,
                                  vf_byte_planes frame, vf_search_range range, vf_error *err);

/* May change the frame. */
typedef vf_status vf_image_visitor(void *user, vf_train_detector *detector, int index,
                                   vf_byte_planes frame, vf_error *err);

/* Visits each image, several at once. The failure is that of the first image to have one. */
vf_status vf_visit_images(const vf_images *images, const char *step,
                          const vf_train_context *context, vf_image_visitor *visit, void *user,
                          vf_error *err);

/* VF_COLOUR_PLANES planes, whose data the caller frees; that is NULL without memory. */
vf_byte_planes vf_new_frame(vf_size size);

#endif
