/* Scores detections against the true boxes, by the Caltech protocol (Dollár et al., "Pedestrian
 * detection: an evaluation of the state of the art", PAMI 2012). */
#ifndef VF_CORE_TRAIN_EVALUATE_H
#define VF_CORE_TRAIN_EVALUATE_H

#include "core/analyses/detect/detection.h"
#include "core/train/images.h"

/* The intersection over union at which a detection has found an object. */
#define VF_MATCH_IOU 0.5

typedef struct {
    size_t objects;
    double average_precision; /* the area under the envelope of precision against recall */
    /* The geometric mean at nine points from 0.01 to 1 false positives per image. */
    double miss_rate;
    double precision, recall; /* of the scores from 0 up; both 0 if there are none */
} vf_evaluation;

/* found[i] belongs to truth[i], and the truth has at least one box. Every box keeps its centre and
 * height and gets `aspect` times that as its width. From the best score down, each detection takes
 * the free true box that it overlaps most. One that takes none and lies at least half in a crowd is
 * neither right nor wrong. Fails only without memory. */
vf_status vf_evaluate(const vf_labelled *truth, const vf_detections *found, int images,
                      float aspect, vf_evaluation *evaluation, vf_error *err);

#endif
