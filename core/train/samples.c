#include "core/train/samples.h"

#include <stdlib.h>
#include <string.h>

#include "core/train/random.h"

vf_samples vf_samples_for(const vf_model *model)
{
    const size_t probes = vf_area(model->hog.window) / VF_SQUARE / VF_SQUARE * VF_CHANNELS;
    const size_t features = (size_t)vf_hog_features(&model->hog);
    return (vf_samples){ .row_bytes = model->forest.count ? probes : features * sizeof(float) };
}

vf_status vf_samples_reserve(vf_samples *samples, int more, vf_error *err)
{
    uint8_t *rows =
        reallocarray(samples->rows, (size_t)samples->count + (size_t)more, samples->row_bytes);
    if (!rows)
        return vf_fail_memory(err);
    samples->rows = rows;
    return VF_OK;
}

static void take_blocks(float *out, const vf_hog *hog, vf_planes blocks, int left, int top)
{
    const vf_size span = vf_hog_blocks(hog, hog->window);
    const int features = vf_hog_block_features(hog);
    for (int x = left; x < left + span.width; x++)
        for (int y = top; y < top + span.height; y++)
            for (int f = 0; f < features; f++)
                *out++ = vf_row(blocks, f, y)[x];
}

static void take_squares(uint8_t *out, vf_size window, vf_byte_planes channels, int left, int top)
{
    const size_t across = (size_t)window.width / VF_SQUARE;
    for (int y = top; y < top + window.height / VF_SQUARE; y++)
        for (int channel = 0; channel < VF_CHANNELS; channel++, out += across)
            memcpy(out, vf_byte_row(channels, channel, y) + left, across);
}

void vf_sample_take(void *row, const vf_search *search, const vf_scale *scale, int x, int y)
{
    const vf_hog *hog = &search->model->hog;
    const int left = x * search->stride.width, top = y * search->stride.height;
    if (search->model->forest.count)
        take_squares(row, hog->window, scale->channels, left / VF_SQUARE, top / VF_SQUARE);
    else
        take_blocks(row, hog, scale->blocks, left / hog->stride.width, top / hog->stride.height);
}

void vf_maybe_drop_colour(vf_byte_planes frame, uint64_t *seed)
{
    if (vf_random_below(seed, 8))
        return;
    for (int plane = VF_RED; plane <= VF_BLUE; plane++)
        memcpy(vf_byte_row(frame, plane, 0), vf_byte_row(frame, VF_GREY, 0), frame.stride);
}
