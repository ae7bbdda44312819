/* Allocates a job's memory from a back end's two blocks. A job is planned twice: first without
 * blocks, to learn their sizes, and then with them. */
#ifndef VF_CORE_ARENA_H
#define VF_CORE_ARENA_H

#include "core/backend.h"
#include "core/planes.h"

typedef struct {
    vf_mirror blocks; /* while these are NULL, so is every allocation */
    bool host_is_device;
    size_t device_bytes, host_bytes;
} vf_arena;

/* The memory is not cleared. */
void *vf_arena_device(vf_arena *arena, size_t bytes);
void *vf_arena_host(vf_arena *arena, size_t bytes); /* only if the host is not the device */
vf_mirror vf_arena_mirror(vf_arena *arena, size_t bytes);
vf_planes vf_arena_planes(vf_arena *arena, vf_size size, int count);
vf_byte_planes vf_arena_byte_planes(vf_arena *arena, vf_size size, int count);
vf_flow vf_arena_flow(vf_arena *arena, vf_size size, int count);

/* The same memory as a stack of as many planes of a size that is no larger. */
vf_planes vf_planes_reshaped(vf_planes planes, vf_size size);
vf_flow vf_flow_reshaped(vf_flow flow, vf_size size);

/* Enqueues setting the first count fields to zero. */
void vf_flow_clear(vf_backend *be, vf_flow flow, int count);

#endif
