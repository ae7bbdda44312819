/* Gives all of a job's frames the same black and white: --input-range, or else what a survey of the
 * data finds for samples whose format leaves that open. */
#ifndef VF_IO_INPUT_SAMPLE_RANGE_H
#define VF_IO_INPUT_SAMPLE_RANGE_H

#include "io/input/common/reader.h"

enum { VF_MAX_FRAMES_AHEAD = 64 };

/* Starts as zero. */
typedef struct {
    bool is_known, warned_of_clipping;
    vf_range measured;  /* not in use unless it came from the data */
    vf_range of_floats; /* what is quantised to 0 and 65535 */

    /* A stream is surveyed by reading ahead. The last of these may be its end, or a failure. */
    vf_decoded ahead[VF_MAX_FRAMES_AHEAD];
    int ahead_count, ahead_taken;
    vf_status ahead_status;
    vf_error ahead_error;
} vf_sample_range;

/* The reader's next frame, with floats made 16-bit, and the range for its picture. */
vf_status vf_sample_range_next(vf_sample_range *state, vf_reader_context *ctx, vf_reader *reader,
                               vf_decoded *decoded, vf_range *range, vf_error *err);
void vf_sample_range_free(vf_sample_range *state);

/* The same for an image that stands alone. */
vf_status vf_sample_range_of_image(AVFrame **frame, vf_range *range, vf_error *err);

#endif
