/* What goes into the file, piece or streamed frame of each kind in kinds.c. */
#ifndef VF_IO_WRITE_WRITERS_H
#define VF_IO_WRITE_WRITERS_H

#include "io/formats/video.h"
#include "io/write/files.h"

vf_writer vf_write_flo, vf_write_kitti, vf_write_flow_npy, vf_write_flow_x, vf_write_flow_y;
vf_writer vf_write_colour, vf_stream_colour, vf_write_occlusion;
vf_writer vf_write_diff, vf_stream_diff;
vf_writer vf_write_tensor;
vf_writer vf_write_mask;
vf_writer vf_write_drawing, vf_stream_drawing;

extern const vf_stacking vf_flow_stacking, vf_tensor_stacking;

/* Of any video or stream that shows the job's analysed frames. */
vf_video_format vf_video_format_of(const vf_write_job *job);

/* What it takes, beside the settings, to make a tensor of this input again: a new object for
 * vflow.json, or NULL without memory. */
json_t *vf_describe_tensor(const vf_write_job *job);

#endif
