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

static vf_evaluation evaluate(const labelled_sequence *sequence)
{
    vf_labelled truth[MAX_FRAMES];
    vf_detections found[MAX_FRAMES];
    for (int i = 0; i < sequence->count; i++) {
        const labelled_frame *each = &sequence->frames[i];
        truth[i] = (vf_labelled){ .boxes = each->boxes, .box_count = each->people };
        found[i] = each->found;
    }
    vf_evaluation result;
    vf_error why;
    if (vf_evaluate(truth, found, sequence->count, PERSON_ASPECT, &result, &why) != VF_OK)
        errx(EXIT_FAILURE, "%s", why.message);
    return result;
}

/* Does what --track does, which saves a second search: a lower threshold only adds weaker
 * detections, and the tracker ignores those. */
static void run_tracker(labelled_sequence *sequence)
{
    vf_tracker *tracker = vf_tracker_open(DEFAULT_THRESHOLD, 0);
    vf_error why;
    for (const labelled_frame *frame = sequence->frames; frame < sequence->frames + sequence->count;
         frame++)
        if (!tracker || vf_tracker_update(tracker, frame->time, frame->found, &why) != VF_OK)
            errx(EXIT_FAILURE, "out of memory");
    vf_tracker_close(tracker);
}

void score_inria(const char *data, target_counts *targets)
{
    char stills[PATH_MAX], truth[PATH_MAX];
    snprintf(stills, sizeof stills, "%s/people/test/pos", data);
    snprintf(truth, sizeof truth, "%s/people/test/boxes.csv", data);
    labelled_sequence *sequence = detect_in_sequence(stills, truth, false);
    check_target("INRIA miss rate", evaluate(sequence).miss_rate, AT_MOST, 0.25, targets);
    free_sequence(sequence);
}

void score_pets(const char *data, target_counts *targets)
{
    const char *video = getenv("VTEST");
    char truth[PATH_MAX];
    snprintf(truth, sizeof truth, "%s/people/pets09/boxes.csv", data);
    labelled_sequence *sequence = detect_in_sequence(
        video ? video : "/usr/share/doc/opencv-doc/examples/data/vtest.avi", truth, true);
    check_target("PETS09 AP", evaluate(sequence).average_precision, AT_LEAST, 0.90, targets);
    run_tracker(sequence);
    const track_score tracks = score_tracks(sequence);
    check_target("PETS09 MOTA", tracks.mota, AT_LEAST, 0.75, targets);
    check_target("PETS09 IDF1", tracks.idf1, AT_LEAST, 0.60, targets);
    free_sequence(sequence);
}
