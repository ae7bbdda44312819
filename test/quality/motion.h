/* Scores motion masks against labelled frames. */
#ifndef VF_TEST_QUALITY_MOTION_H
#define VF_TEST_QUALITY_MOTION_H

#include "test/quality/targets.h"

/* On each DATA/change/NAME/input.mp4, with the labels gt/NNNNNN.png beside it. */
void score_motion(const char *data, target_counts *targets);

#endif
