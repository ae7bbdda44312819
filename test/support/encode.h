/* Encodes small videos. What cannot be done fails the test. */
#ifndef VF_TEST_SUPPORT_ENCODE_H
#define VF_TEST_SUPPORT_ENCODE_H

#include <stdbool.h>

enum { CLIP_WIDTH = 64, CLIP_HEIGHT = 48 };

/* A texture that moves, so that no two frames are alike. */
typedef struct {
    const char *name; /* its ending picks the container; .h264 has none */
    const char *encoder;
    const char *options; /* for the encoder and the container, as a=1,b=2 */
    int frames;
    int fps;            /* 25 if 0 */
    int scale;          /* multiplies the size, unless 0 */
    int first;          /* the first frame's timestamp in frames; below 0, MP4 gets an edit list */
    const int *slots;   /* each frame's timestamp in frames, if they are uneven */
    int dropped;        /* so many of the first packets are left out */
    const char *sound;  /* an encoder for one channel of noise, or NULL */
    double degrees;     /* of rotation in the display matrix */
    bool full_chroma;   /* 4:4:4 */
    int width;          /* in place of the usual one, unless 0 */
    const char *pixels; /* FFmpeg's name of a format with one plane, in place of 4:2:0; or NULL */
} clip;

void make_clip(clip c);
/* For adding a test: if this build of FFmpeg cannot write such a clip, counts one as skipped. */
bool can_write_or_skip(const char *name, const char *encoder);

#endif
