/* Makes small inputs, and reads inputs back whole. What cannot be done fails the test. */
#ifndef VF_TEST_UNIT_INPUT_CLIPS_H
#define VF_TEST_UNIT_INPUT_CLIPS_H

#include "io/input/input.h"
#include "test/support/encode.h"
#include "test/support/files.h"

enum { CLIP_MAX_FRAMES = 640 };

/* Grey frames, each filled with its number. */
void make_y4m(const char *name, int frames);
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
    vf_decoding decoding;
} reading;

int sample_at(const vf_picture *picture, int channel, int x, int y);
/* What a sample of full-range grey or RGB stands for, where black is 0 and white 255. */
double level_of(const vf_picture *picture, int sample);

/* Fills in the request's warn, and its count, threads and every if they are 0. */
const reading *read_request(vf_input_request request);
/* The same, with a call that is given the first name once so many frames have been read. */
const reading *read_request_with(vf_input_request request, int frames,
                                 void (*call)(const char *name));
const reading *read_selected(const char *name, vf_selection selection);
const reading *read_whole(const char *name);

void assert_intact(const reading *r, int frames);
void assert_same_frames(const reading *a, const reading *b);
void assert_refused(const reading *r, const char *words);
void assert_says(const char *text, const char *words);

#endif
