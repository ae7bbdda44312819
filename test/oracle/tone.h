/* The tone mapping of core/frame/tone.h, from the standards' formulas and chromaticities. */
#ifndef VF_TEST_ORACLE_TONE_H
#define VF_TEST_ORACLE_TONE_H

#include "core/frame/picture.h"

/* All signals run from 0 to 1. */
double oracle_sdr_grey(vf_transfer transfer, double signal);

/* Red (0), green or blue. Each HDR signal is first moved by `error`, in the direction that raises
 * the result. */
double oracle_sdr_colour(vf_transfer transfer, vf_primaries primaries, const double signals[3],
                         int colour, double error);

#endif
