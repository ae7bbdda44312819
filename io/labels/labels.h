/* The images that a detector is trained or tested on, and where their objects are. */
#ifndef VF_IO_LABELS_LABELS_H
#define VF_IO_LABELS_LABELS_H

#include "core/train/images.h"
#include "io/labels/read.h"

/* These give at least one image, and have read the size of each, or else leave *images NULL. They
 * fail with VF_ERR_INPUT and "NAME:LINE: cause", or "NAME: cause" where no line is to blame. */

/* Also gives at least one box. */
vf_status vf_labels_open(const vf_labels_request *request, vf_images **images, vf_error *err);
/* All the images in a folder and below it, without boxes. */
vf_status vf_negatives_open(const char *folder, vf_images **images, vf_error *err);

/* The selected categories; NULL for labels without any. */
const char *vf_labels_category(const vf_images *images);
bool vf_labels_are_crops(const vf_images *images);
/* The file of an image. */
const char *vf_labels_path(const vf_images *images, int index);

/* Takes NULL. */
void vf_labels_close(vf_images *images);

#endif
