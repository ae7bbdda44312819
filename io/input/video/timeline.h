/* Turns a video's timestamps into times that start at 0 and never go back. */
#ifndef VF_IO_INPUT_VIDEO_TIMELINE_H
#define VF_IO_INPUT_VIDEO_TIMELINE_H

#include <stdbool.h>
#include <stdint.h>

/* Set the first two and leave the rest 0. */
typedef struct {
    double fps;                     /* spaces the frames whose timestamps are of no use */
    double period;                  /* seconds after which timestamps wrap around, or 0 */
    bool has_origin;                /* a frame has had a timestamp */
    double origin, previous_origin; /* the timestamp of time 0, since and before the last jump */
    double anchor;                  /* the time of the last frame that had a timestamp ... */
    int64_t anchor_number;          /* ... and its number */
    double last;
} vf_timeline;

/* The time of a frame, given its timestamp in seconds or NAN. Numbers must rise. A frame that has
 * no timestamp, or whose timestamp jumps back, follows the one before at the nominal rate. */
double vf_timeline_place(vf_timeline *timeline, int64_t number, double timestamp);

#endif
