/* The analysis that hands the analysed frame itself to the sinks. */
#include "core/frame/stages.h"
#include "core/graph/analysis.h"

typedef struct {
    const vf_layout *layout;
    size_t bytes_each;
    vf_mirror slots[VF_MAX_SLOTS];
} picture_state;

static unsigned needs_of(const vf_settings *settings, unsigned products)
{
    (void)settings;
    return products & VF_PRODUCT_PICTURE ? VF_NEEDS_COLOUR : 0;
}

static size_t state_size(const vf_settings *settings)
{
    (void)settings;
    return sizeof(picture_state);
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    picture_state *pictures = state;
    pictures->layout = layout;
    pictures->bytes_each = 3 * vf_area(layout->size);
    for (int slot = 0; slot < layout->slots; slot++)
        pictures->slots[slot] =
            vf_arena_mirror(arena, pictures->bytes_each * (size_t)layout->batch);
}

static void analyse(void *state, vf_backend *be, const vf_batch *batch)
{
    const picture_state *pictures = state;
    const vf_mirror slot = pictures->slots[batch->slot];
    uint8_t *out = slot.device;
    for (int i = 0; i < batch->count; i++, out += pictures->bytes_each)
        be->frame->interleave(
            be, &(vf_interleave){ vf_colour_frame(pictures->layout, &batch->results[i]), out });
    if (batch->count)
        be->ops->download(be, slot, pictures->bytes_each * (size_t)batch->count);
}

static vf_status decide(void *state, const vf_batch *batch, vf_error *err)
{
    (void)err;
    const picture_state *pictures = state;
    const uint8_t *picture = pictures->slots[batch->slot].host;
    for (int i = 0; i < batch->count; i++, picture += pictures->bytes_each)
        batch->results[i].picture = picture;
    return VF_OK;
}

const vf_analysis vf_picture_analysis = {
    .needs = needs_of, .state_size = state_size, .plan = plan, .analyse = analyse, .decide = decide
};
