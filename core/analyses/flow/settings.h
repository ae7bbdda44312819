/* The flow analysis's settings. */
#ifndef VF_CORE_ANALYSES_FLOW_SETTINGS_H
#define VF_CORE_ANALYSES_FLOW_SETTINGS_H

#include <math.h>

#include "core/shapes.h"

typedef enum { VF_ALGO_DIS, VF_ALGO_HS, VF_ALGO_TVL1, VF_ALGO_NET } vf_flow_algo;
typedef enum { VF_PRESET_FAST, VF_PRESET_BALANCED, VF_PRESET_BEST } vf_flow_preset;

/* OpenCV's defaults, which denseflow uses. */
enum { VF_TVL1_LEVELS = 5, VF_TVL1_WARPS = 5, VF_TVL1_ITERATIONS = 300 };

/* The command line reads the weights, which are one allocation. */
typedef struct {
    const char *path; /* NULL for the built-in ones */
    struct vf_net_weights *weights;
    uint32_t crc32; /* of their values */
} vf_flow_model;

typedef struct {
    vf_flow_algo algo;
    vf_flow_preset preset;         /* DIS and the network */
    vf_flow_model model;           /* the network */
    double alpha;                  /* Horn-Schunck, for intensities of 0 to 1 */
    int levels, warps, iterations; /* Horn-Schunck and TV-L1, each at least 1 */
    double max_flow;               /* the colour scale in pixels; 0 for vf_flow_colour_scale's */
    bool backward, occlusion, confidence; /* their files are wanted too */
} vf_flow_settings;

/* The length of flow that is drawn fully saturated. Unless the user gave it, it follows from the
 * frame's size alone, so that a colour means the same in every picture and noise stays pale: a
 * hundredth of the diagonal in whole pixels, and at least 4. */
static inline double vf_flow_colour_scale(const vf_flow_settings *settings, vf_size size)
{
    if (settings->max_flow > 0)
        return settings->max_flow;
    return fmax(4, round(hypot(size.width, size.height) / 100));
}

#endif
