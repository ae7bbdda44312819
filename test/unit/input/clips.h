/* Makes small inputs, and reads inputs back whole. What cannot be done fails the test. */
#ifndef VF_TEST_UNIT_INPUT_CLIPS_H
#define VF_TEST_UNIT_INPUT_CLIPS_H

#include "io/input/input.h"
#include "test/support/files.h"

enum { CLIP_WIDTH = 64, CLIP_HEIGHT = 48, CLIP_MAX_FRAMES = 128 };

/* A texture that moves, so that no two frames are alike. */
typedef struct {
    const char *name; /* its ending picks the container; .h264 has none */
    const char *encoder;
    const char *options; /* for the encoder and the container, as a=1,b=2 */
    int frames;
    int fps;           /* 25 if 0 */
    int scale;         /* multiplies the size, unless 0 */
    int first;         /* the first frame's timestamp in frames; below 0, MP4 gets an edit list */
    const int *slots;  /* each frame's timestamp in frames, if they are uneven */
    int dropped;       /* so many of the first packets are left out */
    const char *sound; /* an encoder for one channel of noise, or NULL */
    double degrees;    /* of rotation in the display matrix */
} clip;

void make_clip(clip c);
/* Grey frames, each filled with its number. */
void make_y4m(const char *name, int frames);
void write_bytes(const char *name, const void *data, size_t size);
/* The bytes that a video packet takes in its file. */
typedef struct {
    size_t at, size;
} byte_range;
byte_range packet_range(const char *name, int index);

typedef struct {
    const char *input;
    int64_t number;
    double time;
    uint32_t checksum;  /* of all channels */
    int corner;         /* the first channel's first sample */
    vf_picture picture; /* without its samples */
} seen_frame;

typedef struct {
    vf_status status;
    vf_error err;
    vf_source source; /* its numbers only */
    seen_frame frames[CLIP_MAX_FRAMES];
    int count;
    int warnings;
    const char *warning; /* the first, as "file: message" */
    const char *damage;
} reading;

int sample_at(const vf_picture *picture, int channel, int x, int y);

/* Fills in the request's warn, and its count, threads and every if they are 0. */
const reading *read_request(vf_input_request request);
const reading *read_selected(const char *name, vf_selection selection);
const reading *read_whole(const char *name);

void assert_sound(const reading *r, int frames);
void assert_same_frames(const reading *a, const reading *b);
void assert_refused(const reading *r, const char *words);
void assert_says(const char *text, const char *words);

#endif
