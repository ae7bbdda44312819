/* Data augmentation: random changes to pictures, for the variation that a training set lacks. */
#ifndef VF_CORE_TRAIN_AUGMENT_H
#define VF_CORE_TRAIN_AUGMENT_H

#include "core/planes.h"

/* Another view of an object. Points count from the object's centre, in its heights. */
typedef struct {
    double tilt;        /* perspective from above: the top grows and the bottom shrinks */
    double widening;    /* the object is 1 + widening times as wide */
    double lean;        /* how far its top lies to the right of its bottom */
    vf_point low, high; /* the frame's edges, beyond which a search mirrors the picture */
} vf_warp;

#define VF_NO_WARP ((vf_warp){ .low = { -INFINITY, -INFINITY }, .high = { INFINITY, INFINITY } })

/* For an object that is `aspect` times as wide as it is high. */
vf_warp vf_random_warp(double aspect, uint64_t *seed);

/* Where a point of the warped view lies in the original. The object keeps its height. */
vf_point vf_unwarp(const vf_warp *warp, vf_point point);

/* Changes the colours, exposure, noise and compression of a frame of VF_COLOUR_PLANES planes. */
void vf_augment(vf_byte_planes frame, uint64_t *seed);

#endif
