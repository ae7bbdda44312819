/* One image file as a frame in colour. */
#ifndef VF_IO_LABELS_LOAD_H
#define VF_IO_LABELS_LOAD_H

#include "core/planes.h"
#include "core/pool.h"

/* Fails unless the image is whole and has the frame's size. The pool has one CPU, so that all the
 * work stays on the calling thread. Any threads may call at once. */
vf_status vf_load_frame(const char *path, vf_pool *pool, vf_byte_planes frame, vf_error *err);

#endif
