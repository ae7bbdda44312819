#include "test/stages/pictures.h"

#include <stdlib.h>
#include <string.h>

#include "test/stages/harness.h"

/* Offsets and steps count samples. */
typedef struct {
    int plane, offset, step;
} placement;

static const struct layout {
    vf_colour_model model;
    int chroma_shift_x, chroma_shift_y;
    placement channels[3];
} layouts[TEST_LAYOUTS] = {
    { VF_MODEL_GREY, 0, 0, { { 0, 0, 1 } } },                          /* grey */
    { VF_MODEL_GREY, 0, 0, { { 0, 0, 2 } } },                          /* grey and alpha */
    { VF_MODEL_YUV, 1, 1, { { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } } }, /* 4:2:0 */
    { VF_MODEL_YUV, 1, 0, { { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } } }, /* 4:2:2 */
    { VF_MODEL_YUV, 0, 0, { { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } } }, /* 4:4:4 */
    { VF_MODEL_YUV, 0, 1, { { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } } }, /* 4:4:0 */
    { VF_MODEL_YUV, 2, 0, { { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } } }, /* 4:1:1 */
    { VF_MODEL_YUV, 2, 2, { { 0, 0, 1 }, { 1, 0, 1 }, { 2, 0, 1 } } }, /* 4:1:0 */
    { VF_MODEL_YUV, 1, 1, { { 0, 0, 1 }, { 1, 0, 2 }, { 1, 1, 2 } } }, /* NV12 */
    { VF_MODEL_YUV, 1, 1, { { 0, 0, 1 }, { 1, 1, 2 }, { 1, 0, 2 } } }, /* NV21 */
    { VF_MODEL_YUV, 1, 0, { { 0, 0, 2 }, { 0, 1, 4 }, { 0, 3, 4 } } }, /* YUYV */
    { VF_MODEL_YUV, 1, 0, { { 0, 1, 2 }, { 0, 0, 4 }, { 0, 2, 4 } } }, /* UYVY */
    { VF_MODEL_RGB, 0, 0, { { 0, 0, 3 }, { 0, 1, 3 }, { 0, 2, 3 } } }, /* RGB */
    { VF_MODEL_RGB, 0, 0, { { 0, 2, 3 }, { 0, 1, 3 }, { 0, 0, 3 } } }, /* BGR */
    { VF_MODEL_RGB, 0, 0, { { 0, 2, 4 }, { 0, 1, 4 }, { 0, 0, 4 } } }, /* BGRA */
    { VF_MODEL_RGB, 0, 0, { { 0, 1, 4 }, { 0, 2, 4 }, { 0, 3, 4 } } }, /* ARGB */
    { VF_MODEL_RGB, 0, 0, { { 2, 0, 1 }, { 0, 0, 1 }, { 1, 0, 1 } } }, /* planar GBR */
};

static const struct {
    int depth, shift;
} depths[TEST_DEPTHS] = { { 8, 0 }, { 9, 0 }, { 10, 0 }, { 10, 6 }, { 12, 4 }, { 16, 0 } };

static int channels_of(const struct layout *layout)
{
    return layout->model == VF_MODEL_GREY ? 1 : 3;
}

/* The samples in a row of a plane, and its rows. */
static vf_size extent_of(const struct layout *layout, int plane, vf_size size)
{
    vf_size extent = { 0 };
    for (int c = 0; c < channels_of(layout); c++) {
        const placement at = layout->channels[c];
        if (at.plane != plane)
            continue;
        const int last = (size.width - 1) >> (c ? layout->chroma_shift_x : 0);
        extent.width = vf_max(extent.width, at.offset + last * at.step + 1);
        extent.height = ((size.height - 1) >> (c ? layout->chroma_shift_y : 0)) + 1;
    }
    return extent;
}

static void *noise(int samples, int bits)
{
    void *data = malloc((size_t)samples * (bits > 8 ? 2 : 1));
    for (int i = 0; i < samples; i++) {
        const int sample = harness_between(0, (1 << bits) - 1);
        if (bits > 8)
            ((uint16_t *)data)[i] = (uint16_t)sample;
        else
            ((uint8_t *)data)[i] = (uint8_t)sample;
    }
    return data;
}

static void add_plane(test_picture *made, const struct layout *layout, int plane)
{
    vf_picture *picture = &made->picture;
    const vf_size extent = extent_of(layout, plane, picture->size);
    if (extent.width < 1 || extent.height < 1)
        return;
    const int unit = picture->depth > 8 ? 2 : 1;
    const int pitch = extent.width + (harness_between(0, 1) ? harness_between(1, 40) : 0);
    const int last_row = (extent.height - 1) * pitch;
    const bool bottom_up = harness_between(0, 3) == 0;

    uint8_t *data = noise(last_row + extent.width, picture->depth + picture->shift);
    made->planes[plane].data = data;
    made->planes[plane].bytes = (size_t)(last_row + extent.width) * (size_t)unit;
    for (int c = 0; c < channels_of(layout); c++) {
        const placement at = layout->channels[c];
        if (at.plane == plane)
            picture->channels[c] =
                (vf_channel){ data + ((bottom_up ? last_row : 0) + at.offset) * unit,
                              (bottom_up ? -pitch : pitch) * unit, at.step * unit };
    }
}

int test_depth_of(int kind)
{
    return depths[kind / TEST_LAYOUTS].depth;
}

test_picture test_random_picture(int kind, vf_size displayed)
{
    const struct layout *layout = &layouts[kind % TEST_LAYOUTS];
    /* Upright most often, since back ends have their fast paths there. */
    const int turn = vf_max(harness_between(-4, 7), 0), coding = harness_between(0, 5);
    test_picture made = { .picture = {
                              .size = turn & 4 ? (vf_size){ displayed.height, displayed.width }
                                               : displayed,
                              .orientation = { turn & 1, turn & 2, turn & 4 },
                              .model = layout->model,
                              .depth = test_depth_of(kind),
                              .shift = depths[kind / TEST_LAYOUTS].shift,
                              .chroma_shift_x = layout->chroma_shift_x,
                              .chroma_shift_y = layout->chroma_shift_y,
                              .full_range = coding % 2,
                              .matrix = (vf_colour_matrix)(coding / 2),
                          } };
    for (int plane = 0; plane < COUNT(made.planes); plane++)
        add_plane(&made, layout, plane);
    return made;
}

void test_picture_free(test_picture *picture)
{
    for (int plane = 0; plane < COUNT(picture->planes); plane++) {
        if (picture->planes[plane].data)
            explicit_bzero(picture->planes[plane].data, picture->planes[plane].bytes);
        free(picture->planes[plane].data);
    }
}

vf_size test_size_around(vf_size inner, vf_rect *crop)
{
    const vf_size margins = harness_size_within((vf_size){ 8, 8 });
    *crop = (vf_rect){ 0, 0, inner.width, inner.height };
    if (harness_between(0, 2) == 0)
        return inner;
    crop->x = harness_between(0, margins.width);
    crop->y = harness_between(0, margins.height);
    return (vf_size){ inner.width + margins.width, inner.height + margins.height };
}
