/* The events analysis's options and files. */
#include "core/analyses/events/confirmation.h"
#include "core/analyses/events/events.h"
#include "core/analyses/track/track.h"
#include "core/options/types.h"

static bool writes_format(const void *settings, const void *choice)
{
    return vf_writes_format(settings, &vf_motion_analysis, choice);
}

static const vf_need runs = VF_NEED_RUNNING(motion), writes = VF_NEED_FILES(motion);
static const vf_need clips = { "clips in --motion-format", writes_format, &writes, "clips" };

/* clang-format off */
const vf_option vf_events_options[] = {
    { "--event-gap", "T", VF_SETTING(vf_time, vf_events_settings, event_gap),
      .default_text = "2", .max = 1e9, .needs = &runs,
      .help = "the quiet that ends an event" },
    { "--before", "T", VF_SETTING(vf_time, vf_events_settings, before),
      .default_text = "1.5", .max = 1e9, .needs = &clips,
      .help = "the least that a clip shows before its event" },
    { "--after", "T", VF_SETTING(vf_time, vf_events_settings, after),
      .default_text = "2", .max = 1e9, .needs = &clips,
      .help = "the least that a clip shows after its event" },
    { "--require", "LIST", VF_SETTING(vf_path, vf_events_settings, require), .needs = &runs,
      .help = "keep events in which one of these moves: person,car" },
    { 0 },
};
/* clang-format on */

static bool requires_label(const vf_settings *settings)
{
    return VF_SETTINGS_OF(settings, events)->require;
}

const vf_output_files vf_events_files[] = {
    { &vf_events_output, "events", "events", .streams = true },
    { &vf_rejected_output, "rejected", "", .is_wanted = requires_label },
    { &vf_plot_output, "motion", "plot", .has_common_name = true },
    { &vf_stills_output, "event", "stills", .has_common_name = true },
    { &vf_clips_output, "event", "clips", .has_common_name = true },
    { 0 },
};

/* A detector that runs only for --require need not search the frames in which nothing moves. */
void vf_events_configure(vf_settings *settings)
{
    if (!vf_is_enabled(settings, &vf_events_analysis) || !requires_label(settings))
        return;
    bool *detects = &vf_analysis_in(settings, &vf_detect_analysis)->enabled;
    const bool searches_all = *detects || VF_SETTINGS_OF(settings, track)->is_wanted;
    VF_SETTINGS_OF(settings, detect)->gate = searches_all ? NULL : &vf_motion_gate_output;
    VF_SETTINGS_OF(settings, detect)->moving = searches_all ? NULL : &vf_motion_boxes_output;
    VF_SETTINGS_OF(settings, detect)->filter = searches_all ? NULL : &vf_confirmation_filter;
    *detects = true;
}

int vf_events_describe(const vf_settings *settings, json_t *values)
{
    return VF_SETTINGS_OF(settings, detect)->gate
               ? json_object_set_new(values, "detect", json_string("in motion"))
               : 0;
}

vf_status vf_events_check(const vf_settings *settings, vf_error *err)
{
    const char *list = VF_SETTINGS_OF(settings, events)->require;
    const vf_detect_settings *detect = VF_SETTINGS_OF(settings, detect);
    vf_class_set required, reported;
    if (!list)
        return VF_OK;
    VF_TRY(vf_classes_in(&detect->models, "--require", list, &required, err));
    if (!detect->classes)
        return VF_OK;
    VF_TRY(vf_classes_in(&detect->models, "--classes", detect->classes, &reported, err));
    for (int i = 0; i < VF_MAX_CLASSES; i++)
        if (vf_class_set_has(&required, i) && !vf_class_set_has(&reported, i))
            return vf_fail(err, VF_ERR_USAGE, "--require: --classes leaves out '%s'",
                           vf_class_label(&detect->models, i));
    return VF_OK;
}
