#include "core/analyses/annotate/annotate.h"

#include "core/analyses/motion/motion.h"
#include "core/analyses/picture/picture.h"
#include "core/draw/regions.h"

enum { TOP_LAYER = 9 };

static vf_status draw_regions(vf_canvas canvas, const vf_result *result,
                              const vf_settings *settings, vf_error *err)
{
    return vf_draw_regions(canvas, settings, &result->geometry, vf_active_regions(result), err);
}

static bool is_drawn(const vf_analysis_settings *a, const vf_settings *settings)
{
    const vf_analysis *other = a->analysis->drawn_with;
    return a->analysis->draw && (a->enabled || (other && vf_is_enabled(settings, other)));
}

static vf_status draw_layers(const vf_result *result, const vf_settings *settings, uint8_t *rgb,
                             vf_error *err)
{
    const vf_canvas canvas = vf_picture_canvas(result, rgb);
    for (int layer = 0; layer <= TOP_LAYER; layer++)
        VF_FOR_EACH_ANALYSIS (a, settings)
            if (is_drawn(a, settings) && a->analysis->layer == layer)
                VF_TRY(a->analysis->draw(canvas, result, settings, err));
    return VF_OK;
}

const vf_output vf_annotated_output = { "annotate.image", VF_IMAGE, VF_PER_FRAME, .channels = 3,
                                        .draw = draw_layers };

static bool is_other(const vf_analysis *analysis)
{
    return analysis != &vf_annotate_analysis;
}

/* On its own, it runs all that has an overlay. */
static void configure(vf_settings *settings)
{
    if (!vf_is_enabled(settings, &vf_annotate_analysis) || vf_runs_any(settings, is_other))
        return;
    for (int i = 0; i < settings->analysis_count; i++)
        settings->analyses[i].enabled =
            settings->analyses[i].analysis->draw && !settings->analyses[i].analysis->drawn_with;
}

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    VF_FOR_EACH_ANALYSIS (a, settings)
        if (is_drawn(a, settings) && vf_inputs_read(wanted, &vf_annotated_output))
            vf_inputs_add(inputs, a->analysis->drawn, VF_ON_HOST);
}

const vf_analysis vf_annotate_analysis = {
    "annotate",
    .help = "draw the analyses: into a directory, .mp4, .mkv or -",
    .content = "a video",
    .outputs = (const vf_output *const[]){ &vf_annotated_output, NULL },
    .files = (const vf_output_files[]){ { &vf_annotated_output, "frame", .streams = true,
                                          .has_common_name = true, .png_bytes = 1.5 },
                                        { 0 } },
    .default_formats = "png",
    .configure = configure,
    .connect = connect,
    .draw = draw_regions,
    .drawn = &vf_picture_output,
    .layer = 2,
};
