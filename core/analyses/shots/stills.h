/* A few evenly spaced frames of a shot whose length is not yet known, to choose its still from. */
#ifndef VF_CORE_ANALYSES_SHOTS_STILLS_H
#define VF_CORE_ANALYSES_SHOTS_STILLS_H

#include "core/graph/result.h"

enum { VF_KEPT_STILLS = 4 };

/* All zero, it is empty. */
typedef struct {
    struct vf_kept_still {
        int64_t index;
        uint8_t *rgb;
    } kept[VF_KEPT_STILLS];
    int count, halvings;
} vf_stills;

/* Takes the results in order. Each must have a picture. */
vf_status vf_stills_offer(vf_stills *stills, const vf_result *result, vf_error *err);
/* Gives the picture nearest to a result's index, which lasts until the next offer, and starts on a
 * new shot. There must have been an offer. */
const uint8_t *vf_stills_take(vf_stills *stills, int64_t index);
void vf_stills_free(vf_stills *stills);

#endif
