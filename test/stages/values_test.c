/* The stages of differences and tensors, with the tables that they look up. */
#include <stdio.h>

#include "core/analyses/diff/diff.h"
#include "core/analyses/diff/stages.h"
#include "core/analyses/tensor/stages.h"
#include "core/analyses/tensor/tensor.h"
#include "test/oracle/values.h"
#include "test/stages/harness.h"
#include "test/support/settings.h"
#include "test/support/tables.h"

enum { PAIRS = 2, PLANES = 4, AREAS = 2, TEXT = 128 };

/* Slopes change within rows, between them, or not at all. */
static vf_chain random_chain(char text[TEXT], vf_size size)
{
    const int inners[] = { 1, 7, 257, 2 * size.width + 300, size.width * size.height };
    if (harness_between(0, 2))
        snprintf(text, TEXT, "power:1:-2:1,axiswise_relu:%d:-1:-0.3:2,axiswise_relu:%d:-0.5:-0.125",
                 inners[harness_between(0, 4)], inners[harness_between(2, 4)]);
    else
        snprintf(text, TEXT, "sqrt");
    vf_chain chain;
    ck_assert_int_eq(vf_chain_parse(text, &chain, &(vf_error){ 0 }), VF_OK);
    return chain;
}

static oracle_image difference_of(vf_byte_planes in, vf_pairs pairs, int pair)
{
    return oracle_difference(harness_byte_image(in, harness_index(pairs.first, pair)),
                             harness_byte_image(in, harness_index(pairs.second, pair)));
}

static void try_subtract(vf_backend *be, vf_size size, vf_diff_settings diff, const char *chain)
{
    vf_settings settings = new_settings();
    *VF_SETTINGS_OF(&settings, diff) = diff;
    const vf_tables tables = plan_tables(&vf_diff_analysis, &settings, harness_arena());
    vf_subtract stage = { .in = harness_random_byte_planes(size, PLANES), .lookup = tables.lookup };
    stage.pairs = harness_random_pairs(PAIRS, PLANES);
    stage.out = harness_memory(PAIRS * vf_area(size));
    HARNESS_RUN(upload_tables(&vf_diff_analysis, &settings, tables, be),
                be->diff->subtract(be, &stage));

    if (tables.bytes)
        harness_result(tables.memory.device, tables.bytes);
    const uint8_t *got = harness_result(stage.out, PAIRS * vf_area(size));
    for (int pair = 0; pair < PAIRS; pair++) {
        const oracle_image want =
            oracle_diff_picture(difference_of(stage.in, stage.pairs, pair), chain,
                                diff.threshold.is_given ? diff.threshold.level : -1);
        EACH_PIXEL (size, x, y)
            expect_near("difference", pair, x, y, *got++, AT(want, x, y), 0);
    }
}

EXACT_STAGE_TEST(subtract)
{
    try_subtract(be, size, (vf_diff_settings){ 0 }, "");
}

EXACT_STAGE_TEST(subtract_and_threshold)
{
    try_subtract(be, size, (vf_diff_settings){ .threshold = { true, harness_between(0, 100) } },
                 "");
}

EXACT_STAGE_TEST(subtract_and_map)
{
    char text[TEXT];
    vf_diff_settings settings = { .map = random_chain(text, size) };
    if (!harness_between(0, 3))
        settings.threshold = (vf_cutoff){ true, harness_between(0, 255) };
    try_subtract(be, size, settings, text);
}

static void try_sum_diffs(vf_backend *be, vf_size size, bool masked)
{
    vf_sum_diffs stage = { .in = harness_random_byte_planes(size, PLANES),
                           .areas = masked ? AREAS : 1 };
    stage.pairs = harness_random_pairs(PAIRS, PLANES);
    stage.threshold =
        (uint8_t)(harness_between(0, 3) ? harness_between(0, 200) : 255 * harness_between(0, 1));
    stage.masks = masked ? harness_memory(AREAS * vf_area(size)) : NULL;
    uint8_t *masks = masked ? harness_host(stage.masks) : NULL;
    for (size_t i = 0; masks && i < AREAS * vf_area(size); i++)
        masks[i] = (uint8_t)harness_between(0, 1);
    const size_t bytes = (size_t)(PAIRS * stage.areas * size.height) * sizeof(vf_diff_sums);
    stage.out = harness_memory(bytes);
    HARNESS_RUN(be->diff->sum_diffs(be, &stage));

    const vf_diff_sums *got = harness_result(stage.out, bytes);
    for (int pair = 0; pair < PAIRS; pair++) {
        const oracle_image difference = difference_of(stage.in, stage.pairs, pair);
        for (int row = 0; row < stage.areas * size.height; row++, got++) {
            double total = 0, changed = 0;
            for (int x = 0; x < size.width; x++) {
                if (masks && !masks[row * size.width + x])
                    continue;
                total += AT(difference, x, row % size.height);
                changed += AT(difference, x, row % size.height) > stage.threshold;
            }
            expect_near("total", pair, 0, row, got->total, total, 0);
            expect_near("changed", pair, 0, row, got->changed, changed, 0);
        }
    }
}

EXACT_STAGE_TEST(sum_diffs)
{
    try_sum_diffs(be, size, false);
}

EXACT_STAGE_TEST(sum_diffs_in_areas)
{
    try_sum_diffs(be, size, true);
}

/* Two frames, around the end of the ring, with their channels from last to first. */
static void try_map_values(vf_backend *be, vf_size size, bool half)
{
    enum { FRAMES = 2 };
    char text[TEXT];
    vf_settings settings = new_settings();
    vf_tensor_settings *tensor = VF_SETTINGS_OF(&settings, tensor);
    *tensor = (vf_tensor_settings){ .offset = { 100, 0, -3.5 },
                                    .scale = { 0.01, 0.25, 0.004 },
                                    .dtype = half ? VF_DTYPE_F16 : VF_DTYPE_F32 };
    tensor->map = random_chain(text, size);
    tensor->order = harness_between(0, 2) ? VF_ORDER_BGR : VF_ORDER_GREY;
    const int channels = vf_pixel_type_of(&vf_tensor_output, &settings).channels;
    const vf_tables tables = plan_tables(&vf_tensor_analysis, &settings, harness_arena());
    const vf_byte_planes planes = harness_random_byte_planes(size, FRAMES * channels);
    const size_t bytes = vf_area(size) * (size_t)(FRAMES * channels * (half ? 2 : 4));
    vf_map_values stage = { .in = planes,
                            .first = 1,
                            .count = FRAMES,
                            .ring = FRAMES,
                            .channels = channels,
                            .channel_step = -(ptrdiff_t)planes.stride,
                            .lookup = tables.lookup,
                            .out = harness_memory(bytes) };
    stage.in.data = vf_byte_row(planes, channels - 1, 0);
    stage.in.stride *= (size_t)channels;
    HARNESS_RUN(upload_tables(&vf_tensor_analysis, &settings, tables, be),
                be->tensor->map_values(be, &stage));

    harness_result(tables.memory.device, tables.bytes);
    const void *got = harness_result(stage.out, bytes);
    for (size_t i = 0; i < bytes; i++)
        harness_digest(((const uint8_t *)got)[i]);
    const long pixels = (long)vf_area(size);
    for (int plane = 0; plane < FRAMES * channels; plane++) {
        const oracle_image in = harness_byte_image(planes, FRAMES * channels - 1 - plane);
        const int c = plane % channels;
        for (long i = 0; i < pixels; i++) {
            const double x = (in.values[i] - tensor->offset[c]) * tensor->scale[c];
            if (!oracle_element_matches(got, plane * pixels + i, half,
                                        oracle_chain(text, x, c * pixels + i)))
                ck_abort_msg("%s, %dx%d: element %ld of plane %d", text, size.width, size.height, i,
                             plane);
        }
    }
}

EXACT_STAGE_TEST(map_values_to_singles)
{
    try_map_values(be, size, false);
}

EXACT_STAGE_TEST(map_values_to_halves)
{
    try_map_values(be, size, true);
}

TEST_CASE(values)
{
    ON_EVERY_BACKEND(tests, subtract, subtract_and_threshold, subtract_and_map, sum_diffs,
                     sum_diffs_in_areas, map_values_to_singles, map_values_to_halves);
}
