/* DVR-Scan's region files: on each line a polygon, as three or more pairs of whole numbers. */
#ifndef VF_IO_REGIONS_H
#define VF_IO_REGIONS_H

#include "core/settings.h"
#include "io/document.h"

enum { VF_FARTHEST_POINT = 1000000, VF_MAX_REGION_FILE_MEBIBYTES = 1 };

/* Names the last region with a copy of `length` bytes of name or, if name is NULL, with its
 * position from "1". Fails with VF_ERR_USAGE if the name is in use, and then calls them `plural`.
 */
vf_status vf_regions_name_last(vf_polygons *regions, const char *plural, const char *name,
                               size_t length, vf_error *err);

/* Adds the file's polygons to the regions, each named by its position among them.
 * Names and points are the caller's to free, even after a failure. That is VF_ERR_USAGE, with a
 * message that begins with the file's name, or VF_ERR_MEMORY. */
vf_status vf_regions_read(const char *path, vf_polygons *regions, vf_error *err);

/* The same for a file's text, which is refused with VF_ERR_INPUT. */
vf_status vf_regions_parse(vf_document document, vf_polygons *regions, vf_error *err);

#endif
