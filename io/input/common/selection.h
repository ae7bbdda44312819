/* Decides, frame by frame, which are selected. */
#ifndef VF_IO_INPUT_COMMON_SELECTION_H
#define VF_IO_INPUT_COMMON_SELECTION_H

#include "core/settings.h"

/* --every counts from the first frame at or after --start, and --fps ticks from --start itself. */
typedef struct {
    vf_selection selection;
    double fps;                   /* the source's nominal rate */
    double slack;                 /* a frame this early still counts as on time */
    int64_t seen;                 /* frames from the start on */
    double first_time, last_time; /* of those */
    int64_t taken;
    double next_tick; /* as a count of ticks */
} vf_selector;

vf_selector vf_selector_for(const vf_selection *selection, double fps);

/* Whether the frame at this time is selected. Ask once for each frame, in order; those before the
 * start may be left out. */
bool vf_selector_takes(vf_selector *selector, double time);

bool vf_selector_is_early(const vf_selector *selector, double time);

/* Whether no frame at or after this time can be selected any more. */
bool vf_selector_is_over(const vf_selector *selector, double time);

/* About how many of so many frames, spread evenly over so many seconds, are selected in all. */
int64_t vf_selector_estimate(const vf_selector *selector, int64_t frames, double seconds);

/* How long the frames that it has seen last. */
double vf_selector_seconds(const vf_selector *selector);

/* The nominal rate of the selected frames. */
double vf_selector_fps(const vf_selector *selector);

#endif
