/* What the pages of a stack stand for, as ImageJ, OME and tifffile state it in the description of
 * the first page. */
#ifndef VF_IO_INPUT_IMAGE_TIFF_AXES_H
#define VF_IO_INPUT_IMAGE_TIFF_AXES_H

#include <stdbool.h>

/* Slice z of frame t, in the first channel, is page t * frame_step + z * slice_step. Without a time
 * axis, the slices are the frames. */
typedef struct {
    int pages; /* frames * slices * channels */
    int frames, slices, channels;
    int frame_step, slice_step;
    double fps;       /* 0 if it is not stated */
    bool may_be_bare; /* the later pages may follow the first one's pixels without directories */
} vf_tiff_axes;

/* A frame for each page. */
vf_tiff_axes vf_tiff_plain_axes(int pages);

/* Has no pages if the description, which may be NULL, does not count them. */
vf_tiff_axes vf_tiff_described_axes(const char *description, int samples_per_pixel);

#endif
