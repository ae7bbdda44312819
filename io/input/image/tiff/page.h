/* The pixels of the directory at which a handle stands. */
#ifndef VF_IO_INPUT_IMAGE_TIFF_PAGE_H
#define VF_IO_INPUT_IMAGE_TIFF_PAGE_H

#include "io/input/common/image.h"
#include "io/input/image/tiff/handle.h"

/* As stored. A side that does not fit an int is INT_MAX. */
vf_size vf_tiff_page_size(TIFF *tiff);
vf_orientation vf_tiff_page_orientation(TIFF *tiff);
/* The samples of a grey pixel that are not alpha. Only the first is decoded. 1 for colour. */
int vf_tiff_page_channels(TIFF *tiff);

/* Unsigned samples of up to 8 bits are scaled to bytes, and those of up to 16 keep their values in
 * words. All others become floats. The caller frees image->frame, even after a failure. */
vf_status vf_tiff_page_decode(vf_tiff_handle *handle, vf_image *image, vf_error *err);

#endif
