/* The tensor analysis: each frame's planes, normalised and mapped. */
#include "core/analyses/tensor/stages.h"
#include "core/analyses/tensor/tables.h"
#include "core/graph/analysis.h"

typedef struct {
    const vf_layout *layout;
    vf_tables tables;
    size_t bytes_each;
    vf_mirror slots[VF_MAX_SLOTS];
} tensor_state;

static unsigned needs_of(const vf_settings *settings, unsigned products)
{
    if (!settings->tensor.enabled || !(products & VF_PRODUCT_TENSOR))
        return 0;
    return settings->tensor.order == VF_ORDER_GREY ? VF_NEEDS_GREY : VF_NEEDS_COLOUR;
}

static size_t state_size(const vf_settings *settings)
{
    (void)settings;
    return sizeof(tensor_state);
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    tensor_state *tensors = state;
    const vf_tensor_settings *settings = &layout->settings->tensor;
    tensors->layout = layout;
    tensors->tables = vf_tensor_tables_plan(settings, arena);
    tensors->bytes_each = vf_area(layout->size) * (size_t)(vf_tensor_channels(settings) *
                                                           tensors->tables.lookup.element_bytes);
    for (int slot = 0; slot < layout->slots; slot++)
        tensors->slots[slot] = vf_arena_mirror(arena, tensors->bytes_each * (size_t)layout->batch);
}

static vf_status start(void *state, vf_backend *be, vf_error *err)
{
    (void)err;
    const tensor_state *tensors = state;
    vf_tensor_tables_start(&tensors->tables, &tensors->layout->settings->tensor, be);
    return VF_OK;
}

static void analyse(void *state, vf_backend *be, const vf_batch *batch)
{
    static const struct {
        int first, step;
    } planes_of[] = { [VF_ORDER_RGB] = { VF_RED, 1 },
                      [VF_ORDER_BGR] = { VF_BLUE, -1 },
                      [VF_ORDER_GREY] = { VF_GREY, 0 } };
    if (!batch->count)
        return;
    const tensor_state *tensors = state;
    const vf_layout *layout = tensors->layout;
    const vf_tensor_settings *settings = &layout->settings->tensor;
    const ptrdiff_t plane_bytes = (ptrdiff_t)layout->colour.stride;
    vf_translate stage = { .in = layout->grey,
                           .first = (int)(batch->results[0].index % layout->planes),
                           .count = batch->count,
                           .ring = layout->planes,
                           .channels = vf_tensor_channels(settings),
                           .channel_step = planes_of[settings->order].step * plane_bytes,
                           .lookup = tensors->tables.lookup,
                           .out = tensors->slots[batch->slot].device };
    stage.in.data += planes_of[settings->order].first * plane_bytes;
    be->tensor->translate(be, &stage);
    be->ops->download(be, tensors->slots[batch->slot], tensors->bytes_each * (size_t)batch->count);
}

static vf_status decide(void *state, const vf_batch *batch, vf_error *err)
{
    (void)err;
    const tensor_state *tensors = state;
    const char *tensor = tensors->slots[batch->slot].host;
    for (int i = 0; i < batch->count; i++, tensor += tensors->bytes_each) {
        batch->results[i].tensor = tensor;
        batch->results[i].tensor_bytes = tensors->bytes_each;
    }
    return VF_OK;
}

const vf_analysis vf_tensor_analysis = { .needs = needs_of,
                                         .state_size = state_size,
                                         .plan = plan,
                                         .start = start,
                                         .analyse = analyse,
                                         .decide = decide };
