/* Where the analysed frame lies in the source. */
#ifndef VF_CORE_FRAME_GEOMETRY_H
#define VF_CORE_FRAME_GEOMETRY_H

#include "core/settings.h"
#include "core/status.h"

typedef struct {
    vf_rect crop; /* of the source, after rotation */
    vf_size size; /* of the analysed frame */
} vf_geometry;

/* Applies the crop and the resizing to a source of the given displayed size. A side that is
 * derived is rounded half up. Fails with VF_ERR_INPUT if the crop does not lie inside the
 * source or the result is too large. */
vf_status vf_geometry_of(const vf_framing *framing, vf_size source, vf_geometry *geometry,
                         vf_error *err);

/* Between the source's coordinates and the analysed frame's. */
vf_point vf_to_source(const vf_geometry *geometry, vf_point point);
vf_point vf_from_source(const vf_geometry *geometry, vf_point point);

/* The box around two, of which either may be all zero. */
vf_rect vf_box_around(vf_rect a, vf_rect b);

#endif
