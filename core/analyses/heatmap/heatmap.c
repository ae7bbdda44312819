/* The heatmap analysis: one picture of where things moved during a whole job. */
#include "core/analyses/heatmap/drawing.h"
#include "core/analyses/picture/picture.h"

static const vf_output image = { "heatmap.image", VF_IMAGE, VF_PER_JOB, .channels = 3 };

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings;
    vf_inputs_add(inputs, &vf_motion_mask_output, VF_ON_HOST);
    if (vf_inputs_read(wanted, &image))
        vf_inputs_add(inputs, &vf_picture_output, VF_ON_HOST);
}

static vf_status accumulate(void *heat, const vf_layout *layout, vf_result *result, vf_error *err)
{
    return vf_inputs_read(&layout->wanted, &image) ? vf_heat_add(heat, result, err) : VF_OK;
}

static vf_status flush(void *state, const vf_layout *layout, vf_result *last, vf_error *err)
{
    const vf_heat *heat = state;
    if (heat->frames == 0)
        return VF_OK;
    uint8_t *rgb = vf_result_add_image(last, &image);
    return rgb ? vf_draw_heatmap(heat, layout->settings, rgb, err) : vf_fail_memory(err);
}

static void release(void *heat)
{
    vf_heat_free(heat);
}

const vf_analysis vf_heatmap_analysis = {
    "heatmap",
    .part_of = &vf_motion_analysis,
    .outputs = (const vf_output *const[]){ &image, NULL },
    .files = (const vf_output_files[]){ { &image, "heatmap", "heatmap", .has_common_name = true },
                                        { 0 } },
    .connect = connect,
    .state_bytes = sizeof(vf_heat),
    .accumulate = accumulate,
    .flush = flush,
    .release = release,
};
