#include "io/write/settings.h"

#include "io/formats/video.h"
#include "io/name.h"

const char *const vf_flow_format_names[] = { "flo", "color", "kitti", "npy", "xy", NULL };
const char *const vf_detect_format_names[] = { "png", "csv", "mot", "coco", NULL };
const char *const vf_motion_format_names[] = { "events", "plot",    "stills", "clips",
                                               "masks",  "heatmap", NULL };
const char *const vf_annotate_format_names[] = { "png", "y4m", "mp4", "mkv", NULL };
const char *const vf_dtype_names[] = { "f32", "f16", "u8", NULL };

const vf_destination_facts vf_destinations[VF_DESTINATIONS] = {
    [VF_TO_FLOW] = { "flow", "flow", VF_FLOW_FLO | VF_FLOW_COLOR, VF_FLOW_FLO,
                     "flo, npy or color" },
    [VF_TO_DETECT] = { "detect", "detections", VF_DETECT_PNG | VF_DETECT_CSV, VF_DETECT_CSV,
                       "csv" },
    [VF_TO_DIFF] = { "diff", "differences", VF_SOLE_FORMAT, VF_SOLE_FORMAT, "y4m" },
    [VF_TO_MOTION] = { "motion", "events",
                       VF_MOTION_EVENTS | VF_MOTION_PLOT | VF_MOTION_STILLS | VF_MOTION_CLIPS,
                       VF_MOTION_EVENTS, "events" },
    [VF_TO_TENSOR] = { "tensor", "tensors", VF_SOLE_FORMAT, VF_SOLE_FORMAT, "npy" },
    [VF_TO_ANNOTATE] = { "annotate", "a video", VF_ANNOTATE_PNG, VF_ANNOTATE_Y4M, "y4m" },
};

vf_route vf_route_of(const vf_write_settings *settings, vf_destination to)
{
    const char *name = settings->to[to];
    if (!name)
        return VF_ROUTE_NONE;
    if (vf_is_standard_stream(name))
        return VF_ROUTE_STREAM;
    return to == VF_TO_ANNOTATE && vf_is_video_name(name) ? VF_ROUTE_VIDEO : VF_ROUTE_FOLDERS;
}

int vf_count_routes(const vf_write_settings *settings, vf_route route)
{
    int count = 0;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        count += vf_route_of(settings, to) == route;
    return count;
}
