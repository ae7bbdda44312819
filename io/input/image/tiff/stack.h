/* A TIFF file as frames: its pages without thumbnails, masks and a pyramid's smaller levels. A
 * frame of a hyperstack is one time point, in the first channel, with the brightest of its slices.
 */
#ifndef VF_IO_INPUT_IMAGE_TIFF_STACK_H
#define VF_IO_INPUT_IMAGE_TIFF_STACK_H

#include "io/ffmpeg/bytes.h"
#include "io/input/common/image.h"
#include "io/input/image/tiff/axes.h"

typedef struct {
    uint64_t directory; /* its offset */
    vf_size size;       /* as stored */
    bool is_reduced;    /* it is marked as a smaller copy of another */
} vf_tiff_page;

typedef struct {
    vf_bytes bytes;
    vf_tiff_page *pages;
    int page_count;
    uint64_t bare_page_bytes; /* unless 0, pages lie this far apart and only the first is listed */
    vf_tiff_axes axes;

    int frames;         /* at least 1 */
    vf_size size;       /* of the first, as displayed */
    vf_error early_end; /* why the pages end early; its message is empty if they do not */
    char warning[VF_IMAGE_WARNING_SIZE]; /* what the frames leave out, or empty */
} vf_tiff_stack;

/* With first_only, the file is read just far enough to tell whether it has several frames. stack
 * starts as zero, must not move, and is closed even after a failure. */
vf_status vf_tiff_stack_open(vf_tiff_stack *stack, const char *name, bool first_only,
                             const vf_stop *stop, vf_error *err);
void vf_tiff_stack_close(vf_tiff_stack *stack);

/* Any threads may call at once. */
vf_status vf_tiff_stack_load(const vf_tiff_stack *stack, int frame, vf_image *image, vf_error *err);

#endif
