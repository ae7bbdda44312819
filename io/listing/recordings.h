/* Groups videos into recordings, for --join. */
#ifndef VF_IO_LISTING_RECORDINGS_H
#define VF_IO_LISTING_RECORDINGS_H

#include "io/listing/builder.h"

/* Puts the video files of each camera together, in order of time, and marks each one that follows
 * another. */
vf_status vf_group_recordings(vf_listing_builder *builder, vf_error *err);

#endif
