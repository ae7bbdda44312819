/* The detect analysis. The device scores every window of a HOG model and every box of a network,
 * and all the scores come back, so there is no list of hits that could fill up. The host picks and
 * suppresses. */
#ifndef VF_CORE_ANALYSES_DETECT_DETECT_H
#define VF_CORE_ANALYSES_DETECT_DETECT_H

#include "core/analyses/detect/classes.h"
#include "core/graph/analysis.h"

#define VF_DEFAULT_SCALE_STEP 1.05
#define VF_DEFAULT_NMS 0.5
#define VF_DEFAULT_PROBABILITY 0.4
/* Candidates lie up to this far below the threshold, but a network's are no less probable than the
 * second. */
#define VF_CANDIDATE_MARGIN 0.5F
#define VF_CANDIDATE_PROBABILITY 0.1F

/* Lets another analysis spare the detector frames that have passed the gate. is_needed() is asked
 * of each twice, in order: when it is enqueued, and finally when it is collected, on another
 * thread. The first answer may be true where the final one is not. Such a search is dropped, so
 * that no result depends on how far enqueueing is ahead. */
typedef struct {
    void *(*open)(const vf_settings *settings); /* for free(); NULL without memory */
    bool (*is_needed)(void *state, const vf_result *result, bool is_final);
    void (*learn)(void *state, const vf_result *result); /* once it has its detections */
} vf_search_filter;

typedef struct {
    vf_models models;
    double threshold;
    double least_probability;   /* the threshold of networks */
    vf_size model_size;         /* all zero for each network's own */
    const char *labels;         /* a file, or NULL */
    const char *classes;        /* a list of the labels to report, or NULL for all */
    int window_stride;          /* a multiple of every block stride; 0 for each model's own */
    double scale_step;          /* from 1.01 to 2 */
    int min_height, max_height; /* in source pixels; 0 for the model's default, and for no limit */
    double nms;
    const vf_output *gate; /* if it is set, only frames that have this output are searched */
    /* With a gate: the vf_rects of what moves, around which networks search. */
    const vf_output *moving;
    const vf_search_filter *filter; /* with a gate, for runs that have a network */
} vf_detect_settings;

extern const vf_analysis vf_detect_analysis;
/* A detection lies in a region, or is ignored, if the centre of its box does. The candidates are
 * the detections, and after them the weaker ones. A frame that was not searched has no values. */
extern const vf_output vf_detections_output, vf_candidates_output, vf_detection_counts_output;

/* The descriptor's parts in options.c and overlay.c. */
extern const vf_option vf_detect_options[];
int vf_detect_describe(const vf_settings *settings, json_t *values);
vf_status vf_detect_check(const vf_settings *settings, vf_error *err);
/* A box for each detection, and labels that never cover each other: in a crowd, or with no room for
 * the class, score and track, only the track or the score is shown, or nothing. */
vf_status vf_draw_detections(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                             vf_error *err);
/* The same for any boxes. A tracked one may have NaN for its score, and then also no label. */
vf_status vf_draw_boxes(vf_canvas canvas, const vf_detection *items, size_t count, vf_error *err);

#endif
