/* Times for the frames of a camera that sends none, from when they arrive. All are in seconds, on
 * one steady clock. */
#ifndef VF_IO_FFMPEG_ARRIVAL_H
#define VF_IO_FFMPEG_ARRIVAL_H

#include <stdbool.h>

enum { VF_MAX_FIRST_ARRIVALS = 128 };

/* Starts as zero. */
typedef struct {
    double first[VF_MAX_FIRST_ARRIVALS]; /* the frames from which the rate is learnt */
    int count;
    double interval; /* the usual one between frames; 0 while unknown */
    double last;
} vf_arrivals;

/* Notes one of the first frames. True once there are enough. */
bool vf_arrivals_add_first(vf_arrivals *arrivals, double now);

/* Learns the interval, and dates back those first frames that had been waiting to be read. False if
 * they came as fast as a recording does, so that their arrival means nothing. */
bool vf_arrivals_learn(vf_arrivals *arrivals);

/* The time of a later frame, whose reading began at `asked` and ended `now`. Times always rise. */
double vf_arrival_time(vf_arrivals *arrivals, double asked, double now);

#endif
