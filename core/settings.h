/* Everything that decides a job's results. The command line fills it in and checks the ranges. */
#ifndef VF_CORE_SETTINGS_H
#define VF_CORE_SETTINGS_H

#include <stdalign.h>

#include "core/shapes.h"

enum { VF_MAX_REGIONS = 32, VF_MAX_STEP = 1000, VF_MAX_LEVELS = 15, VF_MAX_ANALYSES = 20 };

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

static inline vf_size vf_cropped_size(const vf_framing *framing, vf_size source)
{
    return framing->crop.width ? (vf_size){ framing->crop.width, framing->crop.height } : source;
}

/* Polygons in source pixels, after rotation. */
typedef struct {
    vf_polygon items[VF_MAX_REGIONS];
    int count;
} vf_polygons;

/* What is asked of one analysis. */
typedef struct {
    const struct vf_analysis *analysis;
    bool enabled;
    const char *destination; /* of its files: a directory, a video, "-" or NULL */
    unsigned formats;        /* bit i stands for name i */
    const char *const *format_names;
    size_t offset; /* of its own settings */
} vf_analysis_settings;

/* core/graph/analysis.h has the functions that find an analysis in it. */
typedef struct {
    vf_selection selection;
    int step; /* a pair is selected frames i and i + step */
    /* Unless 0, each pair begins where the last has ended. It ends after so many seconds, or
     * sooner after `step` frames or at the last frame. */
    double pair_seconds;
    vf_framing framing;
    vf_polygons regions, ignored;
    vf_polygons lines; /* of two points each */
    int64_t earlier_events, earlier_rejected, earlier_tracks,
        earlier_shots; /* a live source numbers on */
    bool is_live;      /* so its results must not wait for later frames */
    bool is_watched;   /* it is live, and someone waits to hear of its events */
    bool is_joined;    /* its frames come from one file after another */
    /* For each area that has events, the time before which another run has stored them. */
    double events_from[VF_MAX_REGIONS];
    const char *title; /* the input's name, for pictures */
    vf_analysis_settings analyses[VF_MAX_ANALYSES];
    int analysis_count;
    alignas(max_align_t) char own[1 << 15];
} vf_settings;

#endif
