#include "io/clip/renderer.h"

#include <stdlib.h>

#include "core/cpu/cpu.h"

/* Returns the bytes that it takes. */
static size_t lay_out(vf_renderer *renderer, vf_size size)
{
    const vf_geometry whole = { { 0, 0, size.width, size.height }, size };
    vf_arena arena = { { renderer->memory, renderer->memory }, .host_is_device = true };
    vf_ingest_plan(&renderer->ingest, &whole, &(vf_framing){ 0 }, VF_COLOUR_PLANES, &arena);
    renderer->planes = vf_arena_byte_planes(&arena, size, VF_COLOUR_PLANES);
    renderer->rgb = vf_arena_device(&arena, 3 * vf_area(size));
    return arena.device_bytes;
}

vf_status vf_renderer_open(vf_renderer *renderer, vf_size size, vf_error *err)
{
    VF_TRY(vf_pool_open(1, &renderer->pool, err));
    VF_TRY(vf_cpu_open(renderer->pool, vf_cpu_best_isa(), &renderer->be, err));
    renderer->memory = malloc(lay_out(renderer, size));
    if (!renderer->memory)
        return vf_fail_memory(err);
    lay_out(renderer, size);
    vf_ingest_start(&renderer->ingest, renderer->be);
    return VF_OK;
}

void vf_renderer_close(vf_renderer *renderer)
{
    if (renderer->be)
        renderer->be->ops->close(renderer->be);
    vf_pool_close(renderer->pool);
    free(renderer->memory);
}

vf_video_frame *vf_render(vf_renderer *renderer, const vf_picture *picture)
{
    vf_backend *be = renderer->be;
    vf_ingest_picture(&renderer->ingest, be, picture, renderer->planes, 0);
    be->frame->interleave(be, &(vf_interleave){ renderer->planes, renderer->rgb });
    return vf_video_frame_from_rgb(renderer->rgb, vf_displayed_size(picture));
}
