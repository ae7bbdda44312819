/* Grey clips of a random texture whose motion is known. */
#ifndef VF_TEST_CLI_CLIP_H
#define VF_TEST_CLI_CLIP_H

#include <stdint.h>
#include <stdio.h>

enum { WIDTH = 128, HEIGHT = 96, FPS = 10 };

typedef struct {
    int frames;
    double u, v;    /* pixels for each frame */
    int still_from; /* unless 0, the columns from this one on do not move */
    int cut_at;     /* unless 0, the frames from this one on show another texture */
} texture_clip;

uint8_t clip_sample(texture_clip scene, int frame, int column, int row);

/* As YUV4MPEG2. */
void write_clip(const char *path, texture_clip scene);
void put_clip(FILE *out, texture_clip scene);

/* One frame as a PGM file whose samples reach white, which above 255 makes a 16-bit file. */
void write_image(const char *path, texture_clip scene, int frame, int white);

#endif
