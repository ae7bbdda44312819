/* From the cells of a frame to its mask, boxes and numbers, on the host. */
#ifndef VF_CORE_ANALYSES_MOTION_BLOBS_H
#define VF_CORE_ANALYSES_MOTION_BLOBS_H

#include "core/analyses/motion/mask.h"
#include "core/analyses/motion/numbers.h"
#include "core/analyses/motion/stages.h"
#include "core/graph/batch.h"

typedef struct {
    vf_motion_mask mask;
    const uint8_t *bits; /* of each cell, where the frame has it; they last until the next frame */
    size_t box_count;
    vf_motion_numbers numbers[1 + VF_MAX_REGIONS]; /* for each area */
} vf_motion_result;

typedef struct vf_blobs vf_blobs;

/* The layout's areas have been started. NULL without memory. */
vf_blobs *vf_blobs_open(const vf_layout *layout, vf_size grid, int span, double sensitivity,
                        bool confirms_movers);
/* Takes NULL. */
void vf_blobs_close(vf_blobs *blobs);

/* The most boxes that a frame can have. */
size_t vf_blobs_most(const vf_blobs *blobs);

/* Takes every frame in order. Keeps the connected parts of the mask that are large enough, for how
 * restless their place is, have changed lately, and are not static by the rules of movers.h. The
 * result points to `mask`, a byte for each cell, and counts the `boxes`. */
vf_motion_result vf_blobs_find(vf_blobs *blobs, vf_stamp stamp, const uint8_t *cells,
                               vf_camera camera, uint8_t *mask, vf_rect *boxes);

#endif
