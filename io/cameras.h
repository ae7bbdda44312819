/* Which camera each file is from, going by its path and those of the others. */
#ifndef VF_IO_CAMERAS_H
#define VF_IO_CAMERAS_H

#include <stddef.h>

#include "core/date.h"
#include "core/status.h"

typedef struct {
    const char *path;
    vf_date date; /* by its name, or else by its container */
    char *camera; /* starts as NULL, and is freed by the caller even after a failure */
} vf_camera_file;

/* A camera is a folder, less those that are only dates or hours: cctv/door for
 * cctv/door/2024/05/17/a.mp4. Where the names in it show several, what tells them apart follows:
 * cctv/ch1 for cctv/ch1_20240517143005.mp4. */
vf_status vf_find_cameras(vf_camera_file *files, size_t count, vf_error *err);

#endif
