/* The empty files that say which videos of a list are done. folder is a job's "[class/]stem". */
#ifndef VF_IO_DENSEFLOW_MARKERS_H
#define VF_IO_DENSEFLOW_MARKERS_H

#include "io/directory.h"

/* Where those of an output root lie. */
vf_path vf_markers_folder(const char *root);

bool vf_marker_exists(const char *root, const char *folder);
vf_status vf_marker_write(const char *root, const char *folder, vf_error *err);
/* Succeeds if there is none. */
vf_status vf_marker_remove(const char *root, const char *folder, vf_error *err);

#endif
