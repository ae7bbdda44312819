/* Activations, differences and tensors, from their definitions. */
#ifndef VF_TEST_ORACLE_VALUES_H
#define VF_TEST_ORACLE_VALUES_H

#include "test/oracle/image.h"

/* A chain given as text, at element i. Parameters and each link's result are rounded to float32. */
double oracle_chain(const char *chain, double x, long i);

/* The nearest float16, and the number that the bits of one stand for. */
double oracle_nearest_half(double value);
double oracle_half_value(uint16_t bits);

/* Whether a stored element is the wanted float32, give or take its last bit, or the float16 that is
 * nearest to it. */
bool oracle_element_matches(const void *elements, long i, bool half, double want);

oracle_image oracle_difference(oracle_image a, oracle_image b);
/* The chain may be empty, and the threshold negative. */
oracle_image oracle_diff_picture(oracle_image difference, const char *chain, int threshold);

#endif
