/* The motion analysis. The device keeps the background and marks cells; the host finds the blobs.
 */
#include <stdlib.h>

#include "core/analyses/motion/background.h"
#include "core/analyses/motion/blobs.h"

typedef struct {
    vf_mirror cells, cameras; /* for each frame */
    uint8_t *masks;
    vf_rect *boxes;
} slot_products;

typedef struct {
    const vf_layout *layout;
    vf_background background;
    vf_blobs *blobs;
    slot_products slots[VF_MAX_SLOTS];
} motion_state;

static unsigned needs(const vf_settings *settings, unsigned products)
{
    (void)products;
    return settings->motion.enabled ? VF_NEEDS_COLOUR : 0;
}

static size_t state_size(const vf_settings *settings)
{
    (void)settings;
    return sizeof(motion_state);
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    motion_state *motion = state;
    const size_t batch = (size_t)layout->batch;
    motion->layout = layout;
    vf_background_plan(&motion->background, layout->size, layout->settings->motion.sensitivity,
                       arena);
    for (slot_products *slot = motion->slots; slot < motion->slots + layout->slots; slot++) {
        slot->cells = vf_arena_mirror(arena, batch * vf_area(motion->background.grid));
        slot->cameras = vf_arena_mirror(arena, batch * sizeof(vf_camera));
    }
}

static vf_status start(void *state, vf_backend *be, vf_error *err)
{
    (void)be;
    motion_state *motion = state;
    const size_t batch = (size_t)motion->layout->batch;
    motion->blobs = vf_blobs_open(motion->layout, motion->background.grid, motion->background.span);
    if (!motion->blobs)
        return vf_fail_memory(err);
    for (slot_products *slot = motion->slots; slot < motion->slots + motion->layout->slots;
         slot++) {
        slot->masks = calloc(batch, vf_area(motion->background.grid));
        slot->boxes = calloc(batch * vf_blobs_most(motion->blobs), sizeof *slot->boxes);
        if (!slot->masks || !slot->boxes)
            return vf_fail_memory(err);
    }
    return VF_OK;
}

static void find_blobs(const motion_state *motion, const vf_batch *batch)
{
    const slot_products *slot = &motion->slots[batch->slot];
    const vf_camera *cameras = slot->cameras.host;
    vf_rect *boxes = slot->boxes;
    for (int i = 0; i < batch->count; boxes += batch->results[i++].motion.box_count) {
        const size_t first = (size_t)i * vf_area(motion->background.grid);
        batch->results[i].motion = vf_blobs_find(motion->blobs, batch->results[i].stamp,
                                                 (const uint8_t *)slot->cells.host + first,
                                                 cameras[i], slot->masks + first, boxes);
    }
}

/* The detector, which comes next, then needs this batch's motion before it enqueues anything. */
static bool is_awaited(const motion_state *motion)
{
    return motion->layout->settings->detect.only_in_motion;
}

static void analyse(void *state, vf_backend *be, const vf_batch *batch)
{
    motion_state *motion = state;
    const slot_products *slot = &motion->slots[batch->slot];
    const size_t cells = vf_area(motion->background.grid), count = (size_t)batch->count;
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        vf_background_see(&motion->background, be,
                          vf_colour_frame(motion->layout, &batch->results[i]),
                          batch->results[i].stamp.time, (uint8_t *)slot->cells.device + i * cells,
                          (vf_camera *)slot->cameras.device + i);
    be->ops->download(be, slot->cells, count * cells);
    be->ops->download(be, slot->cameras, count * sizeof(vf_camera));
    if (is_awaited(motion) && be->ops->drain(be))
        find_blobs(motion, batch);
}

static vf_status decide(void *state, const vf_batch *batch, vf_error *err)
{
    (void)err;
    if (!is_awaited(state))
        find_blobs(state, batch);
    return VF_OK;
}

static void release(void *state)
{
    motion_state *motion = state;
    for (int slot = 0; slot < VF_MAX_SLOTS; slot++) {
        free(motion->slots[slot].masks);
        free(motion->slots[slot].boxes);
    }
    vf_blobs_close(motion->blobs);
}

const vf_analysis vf_motion_analysis = { needs, state_size, plan, start, analyse, decide, release };
