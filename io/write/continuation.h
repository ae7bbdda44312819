/* With --join, how each file's results lead on to the next file. Its record of completion keeps
 * that, so that --resume can take up a recording in the middle. */
#ifndef VF_IO_WRITE_CONTINUATION_H
#define VF_IO_WRITE_CONTINUATION_H

#include <jansson.h>

#include "core/settings.h"
#include "io/jobs.h"

/* All zero, nothing is known. */
typedef struct {
    bool is_known;
    bool is_entered; /* an event or a track of an earlier file reaches into it */
    /* The frames ran out while something was open that began in it or before, so its results
     * change once a file follows. */
    bool is_cut_short;
    double seconds;
    double lead_in; /* the seconds before its end from which the next file's background is learnt */
    vf_date date, own_date; /* of its first frame: as results show it, and by the camera's clock */
    int64_t tracks;         /* that the recording has had so far */
    /* For each area, the seconds by which events that began in it or before reach into the next. */
    double reach[VF_MAX_REGIONS];
} vf_continuation;

/* A new object; NULL without memory. */
json_t *vf_continuation_json(const vf_continuation *self, int areas);
/* From a record that has that object as `joined`. It may be NULL. */
vf_continuation vf_continuation_of(const json_t *record);

/* A file's date by the camera's clock. `before` is the last of the recording that could be read,
 * and `is_next` says that no file lies between them. */
vf_date vf_own_date(const vf_continuation *before, bool is_next, const vf_listed_job *job);
/* The seconds between the two, which are negative if they overlap, and infinite if unknown. */
double vf_gap_before(const vf_continuation *before, bool is_next, const vf_listed_job *job);
/* The seconds by which a file overlaps the one just before, by their dates. */
double vf_overlap_by_dates(const vf_continuation *before, const vf_listed_job *job);
/* Whether the background and the tracks are carried over such a gap. */
bool vf_is_bridged(double gap);

#endif
