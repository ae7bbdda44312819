/* Tells the frames among images of several sizes from thumbnails . */
#ifndef VF_IO_INPUT_COMMON_THUMBNAILS_H
#define VF_IO_INPUT_COMMON_THUMBNAILS_H

#include "core/shapes.h"

enum { VF_SIZES_COMPARED = 16 };

/* Whether both sides are at most half of the frame's, rounded up. */
bool vf_is_thumbnail_size(vf_size size, vf_size frame);

/* The index of the commonest size, and of equally common ones the first. A thumbnail's size must be
 * twice as common as the larger one to win, since each frame may have its thumbnail. */
int vf_usual_size(const vf_size *sizes, int count);

#endif
