/* Everything that decides a job's results. The command line fills it in and checks the ranges. */
#ifndef VF_CORE_SETTINGS_H
#define VF_CORE_SETTINGS_H

#include "core/analyses/detect/model.h"
#include "core/analyses/tensor/chain.h"
#include "core/shapes.h"

enum { VF_MAX_REGIONS = 32, VF_MAX_STEP = 1000, VF_MAX_LEVELS = 15, VF_MAX_MODELS = 16 };

/* Which of the source's frames are used. */
typedef struct {
    double input_fps; /* replaces the source's timestamps, unless 0 */
    double start;     /* seconds from the source's first frame */
    double end;       /* exclusive; 0 for none */
    int every;        /* at least 1 */
    double fps;       /* the first frame at or after each tick, unless 0 */
    int frames;       /* at most so many, unless 0 */
} vf_selection;

/* How a source picture becomes the analysed frame. A member that is all zero is not in use. */
typedef struct {
    vf_range input_range; /* the sample values of black and white */
    vf_rect crop;         /* in source pixels, after rotation */
    vf_size size;         /* a side of 0 keeps the aspect */
    int short_side;
    bool never_enlarges; /* short_side does not */
    bool bilinear;       /* resizes as OpenCV does, without antialiasing */
} vf_framing;

/* Polygons in source pixels, after rotation. */
typedef struct {
    vf_polygon items[VF_MAX_REGIONS];
    int count;
} vf_polygons;

typedef enum { VF_ALGO_DIS, VF_ALGO_HS, VF_ALGO_TVL1 } vf_flow_algo;
typedef enum { VF_PRESET_FAST, VF_PRESET_BALANCED, VF_PRESET_BEST } vf_flow_preset;

/* OpenCV's defaults, which denseflow uses. */
enum { VF_TVL1_LEVELS = 5, VF_TVL1_WARPS = 5, VF_TVL1_ITERATIONS = 300 };

typedef struct {
    bool enabled;
    vf_flow_algo algo;
    vf_flow_preset preset;         /* DIS */
    double alpha;                  /* Horn-Schunck, for intensities of 0 to 1 */
    int levels, warps, iterations; /* Horn-Schunck and TV-L1, each at least 1 */
    double max_flow;               /* the colour scale in pixels; 0 for vf_flow_colour_scale's */
} vf_flow_settings;

#define VF_DEFAULT_SCALE_STEP 1.05
#define VF_DEFAULT_NMS 0.5

typedef struct {
    bool enabled;
    const vf_model *models; /* a detection's class is its model's index */
    int model_count;
    double threshold;
    int window_stride;          /* a multiple of every block stride; 0 for each model's own */
    double scale_step;          /* from 1.01 to 2 */
    int min_height, max_height; /* in source pixels; 0 for the model's default, and for no limit */
    double nms;
    bool track;
    int earlier_tracks;  /* tracks are numbered on from this */
    bool only_in_motion; /* frames in which nothing stirs are not searched */
} vf_detect_settings;

enum { VF_DEFAULT_DIFF_THRESHOLD = 25 };

typedef struct {
    bool enabled;
    /* From 0 to 255, which makes the picture black and white; or negative, which leaves it grey and
     * counts changes by the default. */
    int threshold;
    vf_chain map; /* makes the picture from the difference, both as 0 to 1 */
} vf_diff_settings;

/* Times are in seconds. */
typedef struct {
    bool enabled;
    double sensitivity; /* from 0 to 1 */
    double min_event, event_gap, before, after;
    const char *require; /* the label of one of the detector's models, or NULL */
} vf_motion_settings;

typedef enum { VF_ORDER_RGB, VF_ORDER_BGR, VF_ORDER_GREY } vf_channel_order;

typedef struct {
    bool enabled;
    vf_channel_order order;
    double offset[3], scale[3]; /* in the order of the output's channels */
    vf_chain map;
    bool half; /* float16, not float32 */
} vf_tensor_settings;

typedef struct {
    vf_selection selection;
    int step; /* a pair is selected frames i and i + step */
    vf_framing framing;
    vf_polygons regions, ignored;
    vf_flow_settings flow;
    vf_detect_settings detect;
    vf_diff_settings diff;
    vf_motion_settings motion;
    vf_tensor_settings tensor;
} vf_settings;

#endif
