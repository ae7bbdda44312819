/* Finds the picture between black bars, which may hold a logo or subtitles. */
#ifndef VF_CORE_ANALYSES_CAMERA_BARS_H
#define VF_CORE_ANALYSES_CAMERA_BARS_H

#include "core/planes.h"
#include "core/shapes.h"

/* In the first plane of a thumbnail. All zero if too little is lit to tell. The scratch has an int
 * for each row and each column. */
vf_rect vf_between_bars(vf_planes image, int *scratch);

#endif
