/* The stages of core/analyses/detect/stages.h, and the search of a scale as a whole. */
#ifndef VF_TEST_ORACLE_DETECT_H
#define VF_TEST_ORACLE_DETECT_H

#include "core/analyses/detect/detection.h"
#include "core/analyses/detect/stages.h"
#include "test/oracle/image.h"

/* Planes whose rows alternate in one image. */
typedef struct {
    oracle_image rows;
    int count;
} oracle_stack;

#define IN_STACK(stack, plane, x, y) AT((stack).rows, x, (y) * (stack).count + (plane))

oracle_stack oracle_new_stack(vf_size size, int count);

oracle_image oracle_octave(oracle_image in);
oracle_image oracle_view(oracle_image in, const vf_tap *across, const vf_tap *down, vf_size size);

/* The picture has a border of 1, and three planes if the descriptor is in colour. */
oracle_stack oracle_describe(const oracle_image *picture, const vf_hog *hog, const float *across,
                             const float *down);
/* Of the window whose first block is (x, y). */
double oracle_score(oracle_stack blocks, int x, int y, vf_size span, const float *weights,
                    double bias);

oracle_stack oracle_channels(oracle_image grey, const oracle_image colours[3]);
/* Of the window whose first square is (x, y). */
double oracle_rescore(oracle_stack channels, int x, int y, const vf_forest *forest, double svm);

/* Appends each window that has a score, in the frame shrunk by `zoom`, unless that is too small for
 * the object. Returns how many detections there are then. */
int oracle_search(const oracle_image frame[VF_COLOUR_PLANES], const vf_model *model, double zoom,
                  vf_size stride, vf_detection *found, int count);

/* In all but the label, which points into the settings of its own job. */
static inline bool same_detection(vf_detection a, vf_detection b)
{
    return a.box.x == b.box.x && a.box.y == b.box.y && a.box.width == b.box.width &&
           a.box.height == b.box.height && a.score == b.score && a.model == b.model &&
           a.track == b.track;
}

#endif
