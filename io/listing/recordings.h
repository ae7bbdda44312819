/* Groups videos into recordings, for --join. */
#ifndef VF_IO_LISTING_RECORDINGS_H
#define VF_IO_LISTING_RECORDINGS_H

#include "io/listing/builder.h"

/* Puts the video files of each folder together, in order of time, and marks each one that follows
 * another. Where the names show several cameras in one folder, each has a recording. */
vf_status vf_group_recordings(vf_listing_builder *builder, vf_error *err);

#endif
