#include "test/quality/tracks.h"

#include <err.h>
#include <stdlib.h>

#include "core/analyses/detect/overlap.h"
#include "core/train/evaluate.h"

enum { MAX_TRACKS = 1024, NOBODY = -1 };
/* What a pairing gains in one frame: first to last, then to exist, and then to overlap. */
static const int64_t LASTING = 1000000000000, EXISTING = 1000000000, OVERLAPPING = 1000000;

/* By a person's id and a track's number. */
typedef int64_t gains[MAX_PEOPLE][MAX_TRACKS];

/* What a newcomer adds by taking a track, whose owner takes another, and so on as far as this. */
typedef struct {
    int64_t gain;
    int from; /* the track before, or NOBODY */
} chain;

static bool lengthen(gains gain, const int *owner, int tracks, chain *chains)
{
    bool improved = false;
    for (int from = 0; from < tracks; from++)
        for (int to = 0; owner[from] != NOBODY && to < tracks; to++) {
            const int64_t sum = chains[from].gain - gain[owner[from]][from] + gain[owner[from]][to];
            if (sum > chains[to].gain) {
                chains[to] = (chain){ sum, from };
                improved = true;
            }
        }
    return improved;
}

/* Keeps the assignment the best there is as one more person joins it. */
static void admit(gains gain, int person, int *owner, int tracks)
{
    chain chains[MAX_TRACKS];
    for (int track = 0; track < tracks; track++)
        chains[track] = (chain){ gain[person][track], NOBODY };
    while (lengthen(gain, owner, tracks, chains))
        continue;

    chain best = { 0, NOBODY };
    for (int last = 0; last < tracks; last++) {
        const int64_t net =
            chains[last].gain - (owner[last] == NOBODY ? 0 : gain[owner[last]][last]);
        if (net > best.gain)
            best = (chain){ net, last };
    }
    for (int track = best.from; track != NOBODY; track = chains[track].from)
        owner[track] = chains[track].from == NOBODY ? person : owner[chains[track].from];
}

/* Gives each person the track, or 0, that makes the total gain the highest. */
static void assign(gains gain, int tracks, int track_of[MAX_PEOPLE])
{
    int owner[MAX_TRACKS];
    for (int track = 0; track < tracks; track++)
        owner[track] = NOBODY;
    for (int person = 0; person < MAX_PEOPLE; person++) {
        track_of[person] = 0;
        admit(gain, person, owner, tracks);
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
} ledger;

static void offer(ledger *book, const shot *frame, const vf_detection *found, gains gain)
{
    if (found->track >= MAX_TRACKS)
        errx(EXIT_FAILURE, "more than %d tracks", MAX_TRACKS);
    book->tracks = found->track < book->tracks ? book->tracks : found->track + 1;
    book->reported++;
    for (int i = 0; i < frame->people; i++) {
        const int person = frame->ids[i];
        const double overlap = vf_box_iou(frame->boxes[i], found->box);
        if (overlap < VF_MATCH_IOU)
            continue;
        book->frames_together[person][found->track]++;
        gain[person][found->track] =
            (book->last_track[person] == found->track ? LASTING : EXISTING) +
            (int64_t)(overlap * (double)OVERLAPPING);
    }
}

static void enter(ledger *book, const shot *frame)
{
    gains gain = { 0 };
    for (size_t i = 0; i < frame->found.count; i++)
        if (frame->found.items[i].track)
            offer(book, frame, &frame->found.items[i], gain);
    int track_of[MAX_PEOPLE];
    assign(gain, book->tracks, track_of);
    book->people += frame->people;
    for (int person = 0; person < MAX_PEOPLE; person++) {
        if (!track_of[person])
            continue;
        book->matched++;
        book->switches += book->last_track[person] && book->last_track[person] != track_of[person];
        book->last_track[person] = track_of[person];
    }
}

track_score score_tracks(const footage *film)
{
    ledger book = { 0 };
    for (int i = 0; i < film->count; i++)
        enter(&book, &film->shots[i]);

    int track_of[MAX_PEOPLE];
    assign(book.frames_together, book.tracks, track_of);
    double identified = 0;
    for (int person = 0; person < MAX_PEOPLE; person++)
        identified += (double)book.frames_together[person][track_of[person]];
    const double errors = book.people + book.reported - 2 * book.matched + book.switches;
    return (track_score){ 1 - errors / book.people,
                          2 * identified / (book.people + book.reported) };
}
