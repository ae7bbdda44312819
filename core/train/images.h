/* Labelled images, which are decoded when they are needed. */
#ifndef VF_CORE_TRAIN_IMAGES_H
#define VF_CORE_TRAIN_IMAGES_H

#include "core/planes.h"
#include "core/status.h"

typedef struct {
    vf_size size;         /* as displayed */
    const vf_box *boxes;  /* each has an area, and its centre is in the image */
    const vf_box *crowds; /* regions of objects that have no boxes of their own */
    int box_count, crowd_count;
} vf_labelled;

typedef struct vf_images vf_images;
struct vf_images {
    const vf_labelled *items;
    int count;
    /* Fills the VF_COLOUR_PLANES planes of `frame`, which has the image's size, as ingest does. Any
     * threads may call at once. The message of a failure begins with the file's name. */
    vf_status (*load)(const vf_images *images, int index, vf_byte_planes frame, vf_error *err);
};

#endif
