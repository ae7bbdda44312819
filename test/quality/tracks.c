#include "test/quality/tracks.h"

#include <err.h>
#include <stdlib.h>

#include "core/analyses/detect/overlap.h"
#include "core/train/evaluate.h"

enum { MAX_TRACKS = 1024, NOBODY = -1 };
/* The weights of a match in one frame: continuing a person's track counts most, then being matched
 * at all, and then the overlap. */
static const int64_t CONTINUING = 1000000000000, EXISTING = 1000000000, OVERLAPPING = 1000000;

/* By a person's id and a track's number. */
typedef int64_t gains[MAX_PEOPLE][MAX_TRACKS];

/* A path of reassignments that ends at one track: the new person takes a track, whose owner takes
 * another, and so on. */
typedef struct {
    int64_t gain;
    int from; /* the track before, or NOBODY */
} augmenting_path;

static bool extend_paths(gains gain, const int *owner, int tracks, augmenting_path *paths)
{
    bool improved = false;
    for (int from = 0; from < tracks; from++)
        for (int to = 0; owner[from] != NOBODY && to < tracks; to++) {
            const int64_t sum = paths[from].gain - gain[owner[from]][from] + gain[owner[from]][to];
            if (sum > paths[to].gain) {
                paths[to] = (augmenting_path){ sum, from };
                improved = true;
            }
        }
    return improved;
}

/* Keeps the assignment optimal as one more person joins it. */
static void add_person(gains gain, int person, int *owner, int tracks)
{
    augmenting_path paths[MAX_TRACKS];
    for (int track = 0; track < tracks; track++)
        paths[track] = (augmenting_path){ gain[person][track], NOBODY };
    while (extend_paths(gain, owner, tracks, paths))
        continue;

    augmenting_path best = { 0, NOBODY };
    for (int last = 0; last < tracks; last++) {
        const int64_t net =
            paths[last].gain - (owner[last] == NOBODY ? 0 : gain[owner[last]][last]);
        if (net > best.gain)
            best = (augmenting_path){ net, last };
    }
    for (int track = best.from; track != NOBODY; track = paths[track].from)
        owner[track] = paths[track].from == NOBODY ? person : owner[paths[track].from];
}

/* Gives each person the track, or 0, that makes the total gain the highest. */
static void assign(gains gain, int tracks, int track_of[MAX_PEOPLE])
{
    int owner[MAX_TRACKS];
    for (int track = 0; track < tracks; track++)
        owner[track] = NOBODY;
    for (int person = 0; person < MAX_PEOPLE; person++) {
        track_of[person] = 0;
        add_person(gain, person, owner, tracks);
    }
    for (int track = 0; track < tracks; track++)
        if (owner[track] != NOBODY && gain[owner[track]][track] > 0)
            track_of[owner[track]] = track;
}

typedef struct {
    int tracks; /* above every number so far */
    int last_track[MAX_PEOPLE];
    gains frames_together;
    int people, reported, matched, switches;
} track_counts;

static void add_detection(track_counts *counts, const labelled_frame *frame,
                          const vf_detection *found, gains gain)
{
    if (found->track >= MAX_TRACKS)
        errx(EXIT_FAILURE, "more than %d tracks", MAX_TRACKS);
    counts->tracks = found->track < counts->tracks ? counts->tracks : found->track + 1;
    counts->reported++;
    for (int i = 0; i < frame->people; i++) {
        const int person = frame->ids[i];
        const double overlap = vf_box_iou(frame->boxes[i], found->box);
        if (overlap < VF_MATCH_IOU)
            continue;
        counts->frames_together[person][found->track]++;
        gain[person][found->track] =
            (counts->last_track[person] == found->track ? CONTINUING : EXISTING) +
            (int64_t)(overlap * (double)OVERLAPPING);
    }
}

static void add_frame(track_counts *counts, const labelled_frame *frame)
{
    gains gain = { 0 };
    for (size_t i = 0; i < frame->found.count; i++)
        if (frame->found.items[i].track)
            add_detection(counts, frame, &frame->found.items[i], gain);
    int track_of[MAX_PEOPLE];
    assign(gain, counts->tracks, track_of);
    counts->people += frame->people;
    for (int person = 0; person < MAX_PEOPLE; person++) {
        if (!track_of[person])
            continue;
        counts->matched++;
        counts->switches +=
            counts->last_track[person] && counts->last_track[person] != track_of[person];
        counts->last_track[person] = track_of[person];
    }
}

track_score score_tracks(const labelled_sequence *sequence)
{
    track_counts counts = { 0 };
    for (int i = 0; i < sequence->count; i++)
        add_frame(&counts, &sequence->frames[i]);

    int track_of[MAX_PEOPLE];
    assign(counts.frames_together, counts.tracks, track_of);
    double identified = 0;
    for (int person = 0; person < MAX_PEOPLE; person++)
        identified += (double)counts.frames_together[person][track_of[person]];
    const double errors = counts.people + counts.reported - 2 * counts.matched + counts.switches;
    return (track_score){ 1 - errors / counts.people,
                          2 * identified / (counts.people + counts.reported) };
}
