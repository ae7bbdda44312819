/* Surveys the sample values of a video file, with a demuxer and a decoder of its own. */
#ifndef VF_IO_INPUT_VIDEO_SURVEY_H
#define VF_IO_INPUT_VIDEO_SURVEY_H

#include "io/ffmpeg/failure.h"
#include "io/input/range/survey.h"

/* Adds all frames of a short video, and of a longer one runs that are spread over it. */
vf_status vf_survey_video(const char *name, const vf_stop *stop, vf_range_survey *survey,
                          vf_error *err);

#endif
