/* Flat grey pictures with a spot of noise, and a model that finds such spots. */
#ifndef VF_TEST_CLI_SPOTS_H
#define VF_TEST_CLI_SPOTS_H

#include <stdio.h>

enum { SCENE_WIDTH = 96, SCENE_HEIGHT = 48, SPOT = 12, SPOT_TOP = 18 };

/* Options for a search at one size, with the model of write_spot_model(). */
#define FIND_SPOTS "--model spot.yml --max-height 16"

/* An OpenCV descriptor, whose name is the label. */
void write_spot_model(const char *path, const char *label, double bias);

/* The spot drifts to the right. */
static inline int spot_left(int frame)
{
    return 18 + frame % 40;
}

/* YUV4MPEG2, with a frame for each letter: 'x' has the spot, and any other has none. */
void put_spots(FILE *out, const char *frames);
void write_spots(const char *path, const char *frames);
/* A first frame with the spot, as a PGM file. */
void write_spot_image(const char *path, int width, int height);

#endif
