#include "test/quality/people.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/analyses/track/tracker.h"
#include "core/train/evaluate.h"
#include "test/quality/tracks.h"

/* Of width to height, as published results have it. */
static const float PERSON_ASPECT = 0.41F;
static const float DEFAULT_THRESHOLD = 0;

static vf_evaluation evaluate(const footage *film)
{
    vf_labelled truth[MAX_SHOTS];
    vf_detections found[MAX_SHOTS];
    for (int i = 0; i < film->count; i++) {
        const shot *each = &film->shots[i];
        truth[i] = (vf_labelled){ .boxes = each->boxes, .box_count = each->people };
        found[i] = each->found;
    }
    vf_evaluation result;
    vf_error why;
    if (vf_evaluate(truth, found, film->count, PERSON_ASPECT, &result, &why) != VF_OK)
        errx(EXIT_FAILURE, "%s", why.message);
    return result;
}

/* Does what --track does, which saves a second search: a lower threshold only adds weaker
 * detections, and the tracker passes over those. */
static void follow(footage *film)
{
    vf_tracker *tracker = vf_tracker_open(DEFAULT_THRESHOLD, 0);
    vf_error why;
    for (const shot *frame = film->shots; frame < film->shots + film->count; frame++)
        if (!tracker || vf_tracker_update(tracker, frame->time, frame->found, &why) != VF_OK)
            errx(EXIT_FAILURE, "out of memory");
    vf_tracker_close(tracker);
}

void judge_inria(const char *data, tally *targets)
{
    char stills[PATH_MAX], truth[PATH_MAX];
    snprintf(stills, sizeof stills, "%s/people/test/pos", data);
    snprintf(truth, sizeof truth, "%s/people/test/boxes.csv", data);
    footage *film = search_footage(stills, truth, false);
    judge_figure("INRIA miss rate", evaluate(film).miss_rate, AT_MOST, 0.25, targets);
    free_footage(film);
}

void judge_pets(const char *data, tally *targets)
{
    const char *video = getenv("VTEST");
    char truth[PATH_MAX];
    snprintf(truth, sizeof truth, "%s/people/pets09/boxes.csv", data);
    footage *film = search_footage(
        video ? video : "/usr/share/doc/opencv-doc/examples/data/vtest.avi", truth, true);
    judge_figure("PETS09 AP", evaluate(film).average_precision, AT_LEAST, 0.90, targets);
    follow(film);
    const track_score tracks = score_tracks(film);
    judge_figure("PETS09 MOTA", tracks.mota, AT_LEAST, 0.75, targets);
    judge_figure("PETS09 IDF1", tracks.idf1, AT_LEAST, 0.60, targets);
    free_footage(film);
}
