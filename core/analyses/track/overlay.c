#include <stdlib.h>

#include "core/analyses/detect/detect.h"
#include "core/analyses/track/track.h"

static bool is_shown_by_detection(const vf_track *track, const vf_result *result)
{
    const vf_value detections = vf_value_of(result, &vf_detections_output);
    for (size_t i = 0; i < detections.count; i++)
        if (((const vf_detection *)detections.data)[i].track == track->number)
            return true;
    return false;
}

vf_status vf_draw_tracks(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                         vf_error *err)
{
    if (!VF_SETTINGS_OF(settings, track)->follows_motion)
        return VF_OK;
    const vf_tracks tracks = vf_tracks_of(result);
    vf_detection *boxes = calloc(tracks.count + 1, sizeof *boxes);
    if (!boxes)
        return vf_fail_memory(err);
    size_t count = 0;
    for (const vf_track *t = tracks.items; t < tracks.items + tracks.count; t++)
        if (t->number && t->is_seen && !is_shown_by_detection(t, result))
            boxes[count++] = (vf_detection){ t->box, NAN, .track = t->number, .label = t->label };
    const vf_status status = vf_draw_boxes(canvas, boxes, count, err);
    free(boxes);
    return status;
}
