/* Finds the sample values of black and white from some of an input's frames. */
#ifndef VF_IO_INPUT_RANGE_SURVEY_H
#define VF_IO_INPUT_RANGE_SURVEY_H

#include "io/input/range/samples.h"

/* While a range is empty, its low is above its high. */
typedef struct {
    int frames;
    bool has_floats;
    vf_range extremes; /* of all finite samples */
    vf_range solid;    /* that whole blocks of 2x2 reach, which a hot or dead pixel cannot move */
    vf_range bulk;     /* of each frame without its darkest and brightest 0.5 % */
    vf_range body;     /* the same without 3 % */
    float noise;       /* the largest of the frames' median differences between neighbours */
} vf_range_survey;

vf_range_survey vf_range_survey_start(void);

/* How many frames are worth decoding, if each takes so many pixels. */
int vf_range_survey_frames(size_t pixels);

/* Ignores a frame whose format gives its range. */
void vf_range_survey_add(vf_range_survey *survey, const AVFrame *frame);

/* Whether 16-bit samples have been seen to use over half of their range, so that it stands. */
bool vf_range_survey_is_full(const vf_range_survey *survey);

/* Not in use if the format's own range stands. Where the frames were only a stream's first, it
 * leaves room for what follows. */
vf_range vf_range_survey_result(const vf_range_survey *survey, bool leave_room);

/* Whether over a quarter of the frame lies well outside the range. It looks at a few rows. */
bool vf_is_clipped(const AVFrame *frame, vf_range range);

#endif
