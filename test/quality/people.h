/* Scores the built-in person detector. Each prints its figures, and counts the targets met and
 * missed. */
#ifndef VF_TEST_QUALITY_PEOPLE_H
#define VF_TEST_QUALITY_PEOPLE_H

#include "test/quality/targets.h"

/* On the stills DATA/people/test/pos. */
void score_inria(const char *data, target_counts *targets);
/* On the video that VTEST names, or that Debian's opencv-doc holds. */
void score_pets(const char *data, target_counts *targets);

#endif
