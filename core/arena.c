#include "core/arena.h"

enum { ALIGNMENT = 256 };

static void *allocate(void *block, size_t *used, size_t bytes)
{
    void *start = block ? (char *)block + *used : NULL;
    *used += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return start;
}

void *vf_arena_device(vf_arena *arena, size_t bytes)
{
    return allocate(arena->blocks.device, &arena->device_bytes, bytes);
}

void *vf_arena_host(vf_arena *arena, size_t bytes)
{
    return allocate(arena->blocks.host, &arena->host_bytes, bytes);
}

vf_mirror vf_arena_mirror(vf_arena *arena, size_t bytes)
{
    void *device = vf_arena_device(arena, bytes);
    if (arena->host_is_device)
        return (vf_mirror){ device, device };
    return (vf_mirror){ device, vf_arena_host(arena, bytes) };
}

static vf_planes laid_out(float *data, vf_size size)
{
    const int pitch = vf_divide_up(size.width, VF_ROW_ALIGN) * VF_ROW_ALIGN;
    return (vf_planes){ data, size.width, size.height, pitch, (size_t)pitch * (size_t)size.height };
}

vf_planes vf_arena_planes(vf_arena *arena, vf_size size, int count)
{
    const size_t elements = laid_out(NULL, size).stride * (size_t)count;
    return laid_out(vf_arena_device(arena, elements * sizeof(float)), size);
}

vf_byte_planes vf_arena_byte_planes(vf_arena *arena, vf_size size, int count)
{
    const vf_planes layout = laid_out(NULL, size);
    return (vf_byte_planes){ vf_arena_device(arena, layout.stride * (size_t)count), size.width,
                             size.height, layout.pitch, layout.stride };
}

vf_flow vf_arena_flow(vf_arena *arena, vf_size size, int count)
{
    const vf_planes u = vf_arena_planes(arena, size, count);
    return (vf_flow){ u, vf_arena_planes(arena, size, count) };
}

vf_planes vf_planes_reshaped(vf_planes planes, vf_size size)
{
    return laid_out(planes.data, size);
}

vf_flow vf_flow_reshaped(vf_flow flow, vf_size size)
{
    return (vf_flow){ laid_out(flow.u.data, size), laid_out(flow.v.data, size) };
}

void vf_flow_clear(vf_backend *be, vf_flow flow, int count)
{
    const size_t bytes = flow.u.stride * (size_t)count * sizeof(float);
    be->ops->clear(be, flow.u.data, bytes);
    be->ops->clear(be, flow.v.data, bytes);
}
