/* Frames that are named by their time in seconds. */
#ifndef VF_IO_LISTING_TIME_ORDER_H
#define VF_IO_LISTING_TIME_ORDER_H

#include "core/status.h"

/* Takes paths in natural order, where 1.5 comes before 1.25, and sorts them again if the digits
 * after the point are a decimal fraction. They may also be a count, as of nanoseconds without
 * padding or of frames in a second; the names as a whole tell which. */
vf_status vf_sort_by_time(const char **paths, int count, vf_error *err);

#endif
