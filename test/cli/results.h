/* Reads what vflow wrote, with none of its code. Anything malformed fails the test. */
#ifndef VF_TEST_CLI_RESULTS_H
#define VF_TEST_CLI_RESULTS_H

#include <jansson.h>

#include "test/support/files.h"

/* Samples of any type, channel after channel for each pixel. */
typedef struct {
    int width, height, channels;
    float *values;
} picture;

static inline float value_at(picture image, int x, int y, int channel)
{
    return image.values[(y * image.width + x) * image.channels + channel];
}

picture read_flo(const char *path);
picture read_png(const char *path);
picture read_jpeg(const char *path);
/* The values of an array, after asserting its header's type and shape, such as "(2, 3)". */
const void *read_npy(const char *path, const char *type, const char *shape, size_t size);

/* Asserts the mean distance of a field from one vector, away from the borders. */
void assert_pan(picture field, double u, double v, double tolerance);

/* JSON Lines as an array. */
json_t *parse_records(const char *text);
/* Only those of one type. */
json_t *records_of_type(const char *text, const char *type);
/* The value at a path such as "1.flow.mean", or NULL. */
json_t *value_of(json_t *root, const char *path);
double number_of(json_t *root, const char *path);
const char *string_of(json_t *root, const char *path);

#endif
