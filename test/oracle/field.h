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
/* From 0 to 255, and not yet rounded. */
oracle_image oracle_round_trip(oracle_flow forward, oracle_flow backward);

typedef struct {
    double u, v, length, longest;
} oracle_flow_sums;

/* Of row y. The mask has the field's size, and may be NULL. */
oracle_flow_sums oracle_measure(oracle_flow flow, const uint8_t *mask, int y);
double oracle_excess(oracle_flow flow, const uint8_t *mask, int y, double least);

/* The length that so many percent of the lattice's points exceed. */
double oracle_quantile(oracle_flow flow, const uint8_t *mask, vf_rect bounds, int percent);

#endif
