/* A flow field as files hold it, in which some vectors may be unknown. */
#ifndef VF_CORE_ANALYSES_FLOW_VECTORS_H
#define VF_CORE_ANALYSES_FLOW_VECTORS_H

#include <math.h>

#include "core/planes.h"

typedef struct {
    vf_size size;
    vf_vector *at; /* row by row. Both parts of an unknown vector are NaN; the rest are finite */
} vf_vectors;

#define VF_UNKNOWN_VECTOR ((vf_vector){ NAN, NAN })

static inline bool vf_is_known(vf_vector w)
{
    return !isnan(w.u);
}

/* Three bytes for each vector, by the colour wheel, and black where it is unknown. `scale` pixels
 * lie at the rim, or the longest known vector if that is 0. */
void vf_paint_vectors(vf_vectors field, float scale, uint8_t *rgb);

#endif
