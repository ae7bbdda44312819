/* The frames in a folder. */
#ifndef VF_IO_DENSEFLOW_FRAMES_H
#define VF_IO_DENSEFLOW_FRAMES_H

#include "core/status.h"

typedef struct {
    char **paths;
    int count;
} vf_frame_files;

/* The folder's *.jpg in bytewise order, but for flow_x_* and flow_y_*. Fails if there is
 * none. files starts as zero, and is freed even after a failure. */
vf_status vf_frame_files_find(const char *folder, vf_frame_files *files, vf_error *err);
void vf_frame_files_free(vf_frame_files *files);

#endif
