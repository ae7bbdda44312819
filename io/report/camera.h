/* Which camera a file is from, going by its path. */
#ifndef VF_IO_REPORT_CAMERA_H
#define VF_IO_REPORT_CAMERA_H

#include <stddef.h>

/* The file's folder, less those that are only dates or hours: cctv/door for
 * cctv/door/2024/05/17/a.mp4. To be freed; NULL without memory. */
char *vf_camera_of(const char *path);

/* The length of the parent folders, with their last slash, that two cameras have in common. */
size_t vf_common_parents(const char *a, const char *b);

#endif
