/* The stages of core/analyses/flow/field/stages.h. */
#ifndef VF_TEST_ORACLE_FIELD_H
#define VF_TEST_ORACLE_FIELD_H

#include "test/oracle/image.h"

oracle_flow oracle_enlarge(oracle_flow in, vf_size size, double wider, double taller);

/* Channel 0, 1 or 2 of a vector's colour, from 0 to 255 and not yet rounded down. */
double oracle_colour(double u, double v, double scale, int channel);
/* How far that may lie from a byte plus one half: rounding down, and a fiftieth for floats. */
#define ORACLE_COLOUR_TOLERANCE 0.52

/* Positive where a pixel is occluded. The nearer to zero, the closer the decision. */
oracle_image oracle_occlusion(oracle_flow forward, oracle_flow backward);

typedef struct {
    double u, v, length, longest;
} oracle_flow_sums;

/* Of row y. The mask has the field's size, and may be NULL. */
oracle_flow_sums oracle_measure(oracle_flow flow, const uint8_t *mask, int y);

typedef struct {
    double brightness, detail, first, second, lit, shared, stark;
} oracle_match_sums;

/* Of row y. The field has the images' size. */
oracle_match_sums oracle_match(oracle_flow flow, oracle_image first, oracle_image second, int y);

#endif
