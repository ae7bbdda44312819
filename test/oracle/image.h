/* The oracle: every stage written again from its definition, plainly and in double precision. It
 * shares no code with the product, only the types that describe its input. */
#ifndef VF_TEST_ORACLE_IMAGE_H
#define VF_TEST_ORACLE_IMAGE_H

#include "core/shapes.h"

typedef struct {
    vf_size size;
    double *values;
} oracle_image;

typedef struct {
    oracle_image u, v;
} oracle_flow;

#define AT(image, x, y) ((image).values[(y) * (image).size.width + (x)])
/* NOLINTBEGIN(bugprone-macro-parentheses): x and y are names to declare. */
#define EACH_PIXEL(size, x, y)                                                                     \
    for (int y = 0; y < (size).height; y++)                                                        \
        for (int x = 0; x < (size).width; x++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Images start as zeros, and all last until oracle_free_images(). */
oracle_image oracle_new_image(vf_size size);
oracle_flow oracle_new_flow(vf_size size);
/* From a u and a v for each pixel. */
oracle_flow oracle_flow_from(const float *vectors, vf_size size);
void oracle_free_images(void);

/* A border gives the index that stands in for any index, among count. */
typedef int oracle_border(int index, int count);
oracle_border oracle_repeat, oracle_mirror;

double oracle_pixel(oracle_image image, int x, int y, oracle_border *border);
double oracle_bilinear(oracle_image image, double x, double y, oracle_border *border);
double oracle_limit(double value, double low, double high);

/* The length of the difference at each pixel, and the largest value, which a NaN is. */
oracle_image oracle_distances(oracle_flow a, oracle_flow b);
double oracle_largest(oracle_image image);
double oracle_mean(oracle_image image);
/* The share of the values that are at most the limit. Above a half, so is the median. */
double oracle_share_within(oracle_image image, double limit);

#endif
