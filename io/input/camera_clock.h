/* Gives each frame of an input its date. */
#ifndef VF_IO_INPUT_CAMERA_CLOCK_H
#define VF_IO_INPUT_CAMERA_CLOCK_H

#include "io/input/common/reader.h"

/* Starts as zero. */
typedef struct {
    bool is_set, follows_system;
    vf_date start;    /* of time 0 */
    double last_time; /* of the frame before */
} vf_camera_clock;

/* Takes the frames in order, each as soon as it is decoded. */
vf_date vf_camera_clock_read(vf_camera_clock *clock, const vf_input_request *request,
                             const vf_reader *reader, vf_stamp frame);

#endif
