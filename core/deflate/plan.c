#include "core/deflate/stages.h"

/* A smaller picture costs the host little. If it is flat, the stage's header and its tokens for
 * each row outweigh what a deflater makes that can match whole rows. */
enum { LEAST_SIDE = 96 };

vf_deflate_scratch vf_deflate_plan_scratch(vf_size size, int count, vf_arena *arena)
{
    const size_t pictures = (size_t)count, rows = pictures * (size_t)size.height;
    vf_deflate_scratch scratch;
    scratch.books = vf_arena_device(arena, pictures * sizeof *scratch.books);
    scratch.rows = vf_arena_device(arena, rows * sizeof *scratch.rows);
    scratch.tokens =
        vf_arena_device(arena, rows * vf_deflate_row_tokens(size) * sizeof *scratch.tokens);
    scratch.streams = vf_arena_device(arena, pictures * vf_deflate_room(size));
    return scratch;
}

vf_deflate_streams vf_deflate_plan_streams(vf_size size, int count, vf_arena *arena)
{
    vf_deflate_streams streams;
    streams.data = vf_arena_host(arena, (size_t)count * vf_deflate_room(size));
    streams.bytes = vf_arena_host(arena, (size_t)count * sizeof *streams.bytes);
    return streams;
}

bool vf_deflate_pays(vf_size size, const vf_arena *arena)
{
    return !arena->host_is_device && vf_min(size.width, size.height) >= LEAST_SIDE;
}
