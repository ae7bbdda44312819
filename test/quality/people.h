/* Scores the built-in person detector. Each prints its figures, and counts them in the tally. */
#ifndef VF_TEST_QUALITY_PEOPLE_H
#define VF_TEST_QUALITY_PEOPLE_H

#include "test/quality/targets.h"

/* On the stills DATA/people/test/pos. */
void judge_inria(const char *data, tally *targets);
/* On the video that VTEST names, or that Debian's opencv-doc holds. */
void judge_pets(const char *data, tally *targets);

#endif
