/* The detect analysis. The device scores every window, and all the scores come back, so there is
 * no list of hits that could fill up. The host picks and suppresses. */
#ifndef VF_CORE_ANALYSES_DETECT_DETECT_H
#define VF_CORE_ANALYSES_DETECT_DETECT_H

#include "core/analyses/detect/model.h"
#include "core/graph/analysis.h"

enum { VF_MAX_MODELS = 16 };

#define VF_DEFAULT_SCALE_STEP 1.05
#define VF_DEFAULT_NMS 0.5
/* Candidates lie up to this far below the threshold. */
#define VF_CANDIDATE_MARGIN 0.5F

/* A detection's class is its model's index. The program loads the models from the paths. */
typedef struct {
    const char *paths[VF_MAX_MODELS]; /* NULL for the built-in one */
    vf_model items[VF_MAX_MODELS];
    int count;
} vf_models;

typedef struct {
    vf_models models;
    double threshold;
    int window_stride;          /* a multiple of every block stride; 0 for each model's own */
    double scale_step;          /* from 1.01 to 2 */
    int min_height, max_height; /* in source pixels; 0 for the model's default, and for no limit */
    double nms;
    const vf_output *gate; /* if it is set, only frames that have this output are searched */
} vf_detect_settings;

extern const vf_analysis vf_detect_analysis;
/* A detection lies in a region, or is ignored, if the centre of its box does. The candidates are
 * the detections, and after them the weaker ones. A frame that was not searched has no values. */
extern const vf_output vf_detections_output, vf_candidates_output, vf_detection_counts_output;

/* The descriptor's parts in options.c and overlay.c. */
extern const vf_option vf_detect_options[];
vf_status vf_detect_check(const vf_settings *settings, vf_error *err);
/* A box for each detection, and labels that never cover each other: in a crowd, or with no room for
 * the class, score and track, only the track or the score is shown, or nothing. */
vf_status vf_draw_detections(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                             vf_error *err);

#endif
