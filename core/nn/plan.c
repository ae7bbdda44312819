#include "core/nn/plan.h"

#include <assert.h>

enum { ALIGNMENT = 256 };

vf_nn_pass vf_nn_trace(vf_nn_plan *plan, int images, const vf_arena *arena)
{
    plan->for_cpu = arena->host_is_device;
    plan->count = 0;
    return (vf_nn_pass){ .plan = plan, .traced = plan, .images = images };
}

vf_nn_pass vf_nn_begin(const vf_nn_plan *plan, void *memory, vf_backend *be, int images)
{
    return (vf_nn_pass){ .plan = plan, .be = be, .memory = memory, .images = images };
}

vf_nn_buffer vf_nn_new_buffer(vf_nn_pass *pass, size_t bytes_per_image)
{
    const int number = ++pass->buffers;
    assert(number <= VF_NN_MAX_BUFFERS);
    if (!pass->traced)
        return (vf_nn_buffer){ pass->memory + pass->plan->buffers[number].offset, number };
    const size_t units = (bytes_per_image * (size_t)pass->images + ALIGNMENT - 1) / ALIGNMENT;
    pass->traced->buffers[number] = (vf_nn_lifetime){ .bytes = units * ALIGNMENT, .last = number };
    pass->traced->count = number;
    return (vf_nn_buffer){ NULL, number };
}

static size_t image_bytes(vf_size size, int channels, bool for_cpu)
{
    return vf_area(size) * (size_t)channels * (for_cpu ? sizeof(float) : sizeof(uint16_t));
}

vf_nn_tensor vf_nn_new_tensor(vf_nn_pass *pass, vf_size size, int channels)
{
    const vf_nn_buffer buffer =
        vf_nn_new_buffer(pass, image_bytes(size, channels, pass->plan->for_cpu));
    return (vf_nn_tensor){ buffer.data, size.width,    size.height, channels,
                           channels,    buffer.number, NULL };
}

vf_nn_tensor vf_nn_arena_tensor(vf_arena *arena, vf_size size, int channels, int images)
{
    void *data =
        vf_arena_device(arena, image_bytes(size, channels, arena->host_is_device) * (size_t)images);
    return (vf_nn_tensor){ data, size.width, size.height, channels, channels, 0, NULL };
}

bool vf_nn_step(vf_nn_pass *pass, const int *buffers, size_t count)
{
    for (size_t i = 0; pass->traced && i < count; i++)
        pass->traced->buffers[buffers[i]].last = pass->buffers;
    return !pass->traced;
}

static bool live_together(const vf_nn_plan *plan, int a, int b)
{
    return a <= plan->buffers[b].last && b <= plan->buffers[a].last;
}

static int largest_unplaced(const vf_nn_plan *plan, const bool *is_placed)
{
    int largest = 0;
    for (int i = 1; i <= plan->count; i++)
        if (!is_placed[i] && (!largest || plan->buffers[i].bytes > plan->buffers[largest].bytes))
            largest = i;
    return largest;
}

/* From the largest down, each buffer takes the lowest gap that is free throughout its life. */
size_t vf_nn_place(vf_nn_plan *plan)
{
    bool is_placed[1 + VF_NN_MAX_BUFFERS] = { false };
    int by_offset[VF_NN_MAX_BUFFERS];
    size_t total = 0;
    for (int placed = 0; placed < plan->count; placed++) {
        const int number = largest_unplaced(plan, is_placed);
        vf_nn_lifetime *buffer = &plan->buffers[number];
        buffer->offset = 0;
        for (int i = 0; i < placed; i++) {
            const vf_nn_lifetime *other = &plan->buffers[by_offset[i]];
            if (live_together(plan, number, by_offset[i]) &&
                other->offset < buffer->offset + buffer->bytes &&
                buffer->offset < other->offset + other->bytes)
                buffer->offset = other->offset + other->bytes;
        }
        int rank = placed;
        for (; rank > 0 && plan->buffers[by_offset[rank - 1]].offset > buffer->offset; rank--)
            by_offset[rank] = by_offset[rank - 1];
        by_offset[rank] = number;
        is_placed[number] = true;
        if (buffer->offset + buffer->bytes > total)
            total = buffer->offset + buffer->bytes;
    }
    return total;
}
