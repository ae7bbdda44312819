/* Scores the crossings of lines against labelled ones. */
#ifndef VF_TEST_QUALITY_CROSSINGS_H
#define VF_TEST_QUALITY_CROSSINGS_H

#include "test/quality/targets.h"

/* On each case of DATA/footage/labels.json that has a line: those of people without a detector, and
 * the others with and without DATA/models/yolox_nano.onnx. */
void score_crossings(const char *data, target_counts *targets);

#endif
