/* The samples of frames whose format does not say which values are black and white. */
#ifndef VF_IO_INPUT_RANGE_SAMPLES_H
#define VF_IO_INPUT_RANGE_SAMPLES_H

#include <libavutil/frame.h>

#include "core/frame/picture.h"
#include "core/status.h"

/* Readers also give signed integers, and those of over 16 bits, as floats. */
bool vf_has_float_samples(const AVFrame *frame);

/* True of floats, and of grey or RGB in 16-bit words, which cameras fill only in part. The rest of
 * this header is for such frames. */
bool vf_has_open_range(const AVFrame *frame);

/* 1 or 3. */
int vf_channel_count(const AVFrame *frame);
void vf_read_sample_row(const AVFrame *frame, int channel, int y, float *row);

/* Replaces a frame of floats by one of 16 bits in which the range runs from 0 to 65535. NaN is
 * black. *frame stays as it is after a failure. */
vf_status vf_quantise_floats(AVFrame **frame, vf_range range, vf_error *err);

#endif
