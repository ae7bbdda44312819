#include "core/analyses/motion/motion.h"

#include <stdlib.h>

#include "core/analyses/motion/background.h"
#include "core/analyses/motion/blobs.h"
#include "core/options/types.h"

static const vf_need runs = VF_NEED_RUNNING(motion);

/* clang-format off */
static const vf_option options[] = {
    { "--sensitivity", "S", VF_SETTING(vf_level, vf_motion_settings, sensitivity),
      .default_text = "0.5", .max = 1, .needs = &runs, .group = "Motion",
      .help = "from 0 to 1: higher finds smaller and fainter movers" },
    { "--min-event", "T", VF_SETTING(vf_time, vf_motion_settings, min_event),
      .default_text = "0.1", .max = 1e9, .needs = &runs,
      .help = "the least motion that makes an event" },
    { 0 },
};
/* clang-format on */

static vf_status draw_mask(const vf_result *result, const vf_settings *settings, uint8_t *grey,
                           vf_error *err)
{
    (void)settings, (void)err;
    const vf_motion_mask *mask = vf_data_of(result, &vf_motion_mask_output);
    const vf_size size = result->geometry.size;
    for (int y = 0; y < size.height; y++, grey += size.width)
        vf_motion_mask_row(mask, size.width, y, grey);
    return VF_OK;
}

const vf_output vf_motion_mask_output = {
    "motion.mask", VF_IMAGE, VF_PER_FRAME, sizeof(vf_motion_mask), .channels = 1, .draw = draw_mask
};
const vf_output vf_motion_gate_output = { "motion.gate", VF_ROWS, VF_PER_FRAME, .is_sparse = true };
const vf_output vf_motion_cells_output = { "motion.cells", VF_ROWS, VF_PER_FRAME,
                                           .struct_bytes = 1 };
const vf_output vf_motion_numbers_output = {
    "motion.numbers",
    VF_NUMBERS,
    VF_PER_FRAME,
    sizeof(vf_motion_numbers),
    .columns = (const vf_column[]){ VF_COLUMN("share", DOUBLE, vf_motion_numbers, share), { 0 } },
    .object = "motion",
    .table =
        (const vf_column[]){ VF_COLUMN("motion_share", DOUBLE, vf_motion_numbers, share), { 0 } },
    .position = 3,
};
const vf_output vf_motion_boxes_output = {
    "motion.boxes",
    VF_ROWS,
    VF_PER_FRAME,
    sizeof(vf_rect),
    .columns = (const vf_column[]){ VF_COLUMN("x", INT, vf_rect, x),
                                    VF_COLUMN("y", INT, vf_rect, y),
                                    VF_COLUMN("w", INT, vf_rect, width),
                                    VF_COLUMN("h", INT, vf_rect, height),
                                    { 0 } },
    .object = "motion",
    .key = "boxes",
    .position = 4,
};

uint32_t vf_active_regions(const vf_result *result)
{
    const vf_value value = vf_value_of(result, &vf_motion_numbers_output);
    uint32_t active = 0;
    for (size_t area = 1; area < value.count; area++)
        active |= (uint32_t)((const vf_motion_numbers *)value.data)[area].has_motion << (area - 1);
    return active;
}

typedef struct {
    vf_mirror cells, cameras; /* for each frame */
    uint8_t *masks;
} slot_memory;

typedef struct {
    vf_background background;
    vf_blobs *blobs;
    vf_rect *boxes; /* of one frame */
    slot_memory slots[VF_MAX_SLOTS];
} motion_state;

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    (void)settings, (void)wanted;
    inputs->frames |= VF_READS_COLOUR;
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    motion_state *motion = state;
    const size_t batch = (size_t)layout->batch;
    vf_background_plan(&motion->background, layout->size,
                       VF_SETTINGS_OF(layout->settings, motion)->sensitivity, arena);
    for (slot_memory *slot = motion->slots; slot < motion->slots + layout->slots; slot++) {
        slot->cells = vf_arena_mirror(arena, batch * vf_area(motion->background.grid));
        slot->cameras = vf_arena_mirror(arena, batch * sizeof(vf_camera));
    }
}

static vf_status start(void *state, const vf_layout *layout, vf_backend *be, vf_error *err)
{
    (void)be;
    motion_state *motion = state;
    const vf_motion_settings *own = VF_SETTINGS_OF(layout->settings, motion);
    motion->blobs = vf_blobs_open(layout, motion->background.grid, motion->background.span,
                                  own->sensitivity, own->min_event > 0);
    motion->boxes = motion->blobs ? calloc(vf_blobs_most(motion->blobs), sizeof(vf_rect)) : NULL;
    bool has_memory = motion->boxes;
    for (slot_memory *slot = motion->slots; slot < motion->slots + layout->slots; slot++) {
        slot->masks = calloc((size_t)layout->batch, vf_area(motion->background.grid));
        has_memory &= slot->masks != NULL;
    }
    return has_memory ? VF_OK : vf_fail_memory(err);
}

static void enqueue(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch)
{
    motion_state *motion = state;
    const slot_memory *slot = &motion->slots[batch->slot];
    const size_t cells = vf_area(motion->background.grid), count = (size_t)batch->count;
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        vf_background_update(&motion->background, be, vf_colour_frame(layout, &batch->results[i]),
                             batch->results[i].stamp.time,
                             (uint8_t *)slot->cells.device + i * cells,
                             (vf_camera *)slot->cameras.device + i);
    be->ops->download(be, slot->cells, count * cells);
    be->ops->download(be, slot->cameras, count * sizeof(vf_camera));
}

static vf_status collect(void *state, const vf_layout *layout, const vf_batch *batch, vf_error *err)
{
    const motion_state *motion = state;
    const slot_memory *slot = &motion->slots[batch->slot];
    const vf_camera *cameras = slot->cameras.host;
    const size_t areas = (size_t)layout->areas.count;
    for (int i = 0; i < batch->count; i++) {
        vf_result *r = &batch->results[i];
        const size_t first = (size_t)i * vf_area(motion->background.grid);
        const vf_motion_result found =
            vf_blobs_find(motion->blobs, r->stamp, (const uint8_t *)slot->cells.host + first,
                          cameras[i], slot->masks + first, motion->boxes);
        VF_TRY(vf_result_add(r, &vf_motion_mask_output, &found.mask, 1, err));
        VF_TRY(vf_result_add(r, &vf_motion_boxes_output, motion->boxes, found.box_count, err));
        VF_TRY(vf_result_add(r, &vf_motion_numbers_output, found.numbers, areas, err));
        if (vf_inputs_read(&layout->wanted, &vf_motion_cells_output))
            VF_TRY(vf_result_add(r, &vf_motion_cells_output, found.bits, vf_area(found.mask.size),
                                 err));
        if (areas > 1 ? vf_active_regions(r) : found.numbers->has_motion)
            VF_TRY(vf_result_add(r, &vf_motion_gate_output, NULL, 0, err));
    }
    return VF_OK;
}

static void release(void *state)
{
    motion_state *motion = state;
    for (int slot = 0; slot < VF_MAX_SLOTS; slot++)
        free(motion->slots[slot].masks);
    free(motion->boxes);
    vf_blobs_close(motion->blobs);
}

const vf_analysis vf_motion_analysis = {
    "motion",
    .help = "write motion events into DIR, or as CSV to -",
    .content = "events",
    .options = options,
    .settings_bytes = sizeof(vf_motion_settings),
    .outputs = (const vf_output *const[]){ &vf_motion_numbers_output, &vf_motion_boxes_output,
                                           &vf_motion_mask_output, &vf_motion_gate_output,
                                           &vf_motion_cells_output, NULL },
    .files = (const vf_output_files[]){ { &vf_motion_mask_output, "mask", "masks",
                                          .has_common_name = true, .png_bytes = 0.01 },
                                        { 0 } },
    .overviews = (const vf_overview[]){ { "report", "events" }, { "reel", "events,clips" }, { 0 } },
    .default_formats = "events,plot,stills,clips,report",
    .has_history = true,
    .connect = connect,
    .state_bytes = sizeof(motion_state),
    .plan = plan,
    .start = start,
    .enqueue = enqueue,
    .collect = collect,
    .release = release,
    .draw = vf_draw_motion,
    .drawn = &vf_motion_mask_output,
    .layer = 1,
};
