/* The flow analysis: runs an algorithm on each batch, and makes the products from its fields. */
#include <stdalign.h>

#include "core/analyses/flow/algorithm.h"
#include "core/analyses/flow/colour_scale.h"
#include "core/analyses/flow/field/stages.h"
#include "core/analyses/flow/numbers.h"
#include "core/deflate/stages.h"

static const vf_flow_algorithm *const algorithms[] = {
    [VF_ALGO_DIS] = &vf_dense_inverse_search,
    [VF_ALGO_HS] = &vf_horn_schunck,
    [VF_ALGO_TVL1] = &vf_tv_l1,
};

static const struct {
    unsigned field, colour, png;
} products_of[VF_DIRECTIONS] = {
    [VF_FORWARD] = { VF_PRODUCT_FLOW, VF_PRODUCT_FLOW_COLOUR, VF_PRODUCT_FLOW_PNG },
    [VF_BACKWARD] = { VF_PRODUCT_BACKWARD, VF_PRODUCT_BACKWARD_COLOUR, VF_PRODUCT_BACKWARD_PNG },
};

/* A picture for each pair of a batch. It has a host side only if a sink asked for it. */
typedef struct {
    vf_mirror memory;
    size_t bytes_each;
} pictures;

typedef struct {
    pictures field[VF_DIRECTIONS], colour[VF_DIRECTIONS], occlusion;
    vf_deflate_streams deflated[VF_DIRECTIONS];
    vf_flow_tally tally;
} slot_products;

typedef struct {
    const vf_layout *layout;
    const vf_flow_algorithm *algorithm;
    int directions; /* of the fields */
    bool reversed;  /* only the backward ones are wanted */
    bool both_ways; /* the algorithm is given the reverse of each pair too */
    vf_pyramid pyramid;
    vf_zoomed fields;
    unsigned deflated; /* the products that the back end deflates */
    vf_deflate_scratch deflating;
    slot_products slots[VF_MAX_SLOTS];

    /* What solve() works on. */
    vf_backend *be;
    const vf_batch *batch;

    alignas(max_align_t) char algorithm_state[];
} flow_state;

static unsigned needs_of(const vf_settings *settings, unsigned products)
{
    (void)products;
    return settings->flow.enabled ? VF_NEEDS_GREY | VF_NEEDS_PAIRS : 0;
}

static size_t state_size(const vf_settings *settings)
{
    return sizeof(flow_state) + algorithms[settings->flow.algo]->state_size;
}

/* The products that are made from the field of a direction, itself among them. */
static unsigned made_from(int direction)
{
    return products_of[direction].field | products_of[direction].colour |
           products_of[direction].png | VF_PRODUCT_OCCLUSION;
}

/* The pictures are the given product, and exist if any of `users` is asked for. */
static pictures plan_pictures(const vf_layout *layout, unsigned product, unsigned users,
                              size_t pixel_bytes, vf_arena *arena)
{
    pictures planned = { .bytes_each = vf_area(layout->size) * pixel_bytes };
    const size_t bytes = planned.bytes_each * (size_t)layout->batch;
    if (layout->products & product)
        planned.memory = vf_arena_mirror(arena, bytes);
    else if (layout->products & users)
        planned.memory.device = vf_arena_device(arena, bytes);
    return planned;
}

static void plan_slot(const flow_state *flow, slot_products *slot, vf_arena *arena)
{
    const vf_layout *layout = flow->layout;
    for (int d = 0; d < VF_DIRECTIONS; d++) {
        slot->field[d] =
            plan_pictures(layout, products_of[d].field, made_from(d), sizeof(vf_vector), arena);
        const unsigned png = products_of[d].png;
        const unsigned as_pixels = products_of[d].colour | (png & ~flow->deflated);
        slot->colour[d] = plan_pictures(layout, as_pixels, png, 3, arena);
        slot->deflated[d] = flow->deflated & png
                                ? vf_deflate_plan_streams(layout->size, layout->batch, arena)
                                : (vf_deflate_streams){ 0 };
    }
    slot->occlusion = plan_pictures(layout, VF_PRODUCT_OCCLUSION, 0, 1, arena);
    slot->tally = vf_flow_tally_plan(layout, arena);
}

static void plan(void *state, const vf_layout *layout, vf_arena *arena)
{
    flow_state *flow = state;
    const vf_flow_settings *settings = &layout->settings->flow;
    flow->layout = layout;
    flow->algorithm = algorithms[settings->algo];

    const vf_flow_needs needs = flow->algorithm->needs(settings, layout->size);
    const bool backward = layout->products & made_from(VF_BACKWARD);
    flow->reversed = backward && !(layout->products & (made_from(VF_FORWARD) | VF_PRODUCT_NUMBERS));
    flow->directions = backward && !flow->reversed ? 2 : 1;
    flow->both_ways = needs.both_ways || flow->directions == 2;
    vf_levels levels = needs.levels;
    if (layout->products & VF_PRODUCT_NUMBERS) {
        const int cut_level = vf_cut_level(layout->size);
        levels =
            (vf_levels){ vf_min(levels.finest, cut_level), vf_max(levels.coarsest, cut_level) };
    }
    vf_pyramid_plan(&flow->pyramid, layout->size, levels, layout->planes, arena);

    const vf_flow_problem problem = { .settings = settings,
                                      .size = layout->size,
                                      .levels = needs.levels,
                                      .fields = layout->batch * flow->directions,
                                      .every = flow->both_ways && flow->directions == 1 ? 2 : 1,
                                      .planes = layout->planes };
    flow->fields = flow->algorithm->plan(flow->algorithm_state, &problem, arena);

    const unsigned pngs = layout->products & (VF_PRODUCT_FLOW_PNG | VF_PRODUCT_BACKWARD_PNG);
    flow->deflated = vf_deflate_pays(layout->size, arena) ? pngs : 0;
    if (flow->deflated)
        flow->deflating = vf_deflate_plan_scratch(layout->size, layout->batch, arena);
    for (int slot = 0; slot < layout->slots; slot++)
        plan_slot(flow, &flow->slots[slot], arena);
}

static void solve(void *state)
{
    const flow_state *flow = state;
    const vf_batch *batch = flow->batch;
    if (batch->fresh.count)
        vf_pyramid_build(&flow->pyramid, flow->be, flow->layout->grey, batch->fresh);
    if (batch->fresh.count && flow->algorithm->prepare)
        flow->algorithm->prepare(flow->algorithm_state, flow->be, &flow->pyramid, batch->fresh);
    const vf_pairs pairs = flow->both_ways ? batch->both_ways : batch->pairs;
    const vf_pairs reverses = { pairs.second, pairs.first, pairs.count };
    if (pairs.count)
        flow->algorithm->solve(flow->algorithm_state, flow->be, &flow->pyramid,
                               flow->reversed ? reverses : pairs);
}

static vf_zoomed fields_of(const flow_state *flow, int direction)
{
    vf_flow fields = flow->fields.flow;
    fields.u.data = vf_row(fields.u, direction % flow->directions, 0);
    fields.v.data = vf_row(fields.v, direction % flow->directions, 0);
    fields.u.stride = fields.v.stride = fields.u.stride * (size_t)flow->directions;
    return (vf_zoomed){ fields, flow->fields.x, flow->fields.y };
}

static void fetch(vf_backend *be, pictures made, int count)
{
    if (made.memory.host)
        be->ops->download(be, made.memory, made.bytes_each * (size_t)count);
}

static void make_products(const flow_state *flow, vf_backend *be, const vf_batch *batch)
{
    const vf_layout *layout = flow->layout;
    const slot_products *slot = &flow->slots[batch->slot];
    const int count = batch->pairs.count;
    const float scale = (float)vf_flow_colour_scale(&layout->settings->flow, layout->size);

    for (int d = 0; d < VF_DIRECTIONS; d++) {
        vf_vector *field = slot->field[d].memory.device;
        uint8_t *colour = slot->colour[d].memory.device;
        if (field)
            be->field->expand(be, &(vf_expand){ fields_of(flow, d), layout->size, count, field });
        if (colour)
            be->field->paint(be, &(vf_paint){ field, layout->size, count, scale, colour });
        fetch(be, slot->field[d], count);
        fetch(be, slot->colour[d], count);
        if (slot->deflated[d].data)
            be->deflate->deflate(be, &(vf_deflate){ colour, layout->size, count, flow->deflating,
                                                    slot->deflated[d] });
    }
    if (layout->products & VF_PRODUCT_OCCLUSION)
        be->field->occlude(be, &(vf_occlude){ slot->field[VF_FORWARD].memory.device,
                                              slot->field[VF_BACKWARD].memory.device, layout->size,
                                              count, slot->occlusion.memory.device });
    fetch(be, slot->occlusion, count);
    if (layout->products & VF_PRODUCT_NUMBERS)
        vf_flow_tally_take(slot->tally, layout, be, &flow->pyramid, batch->pairs,
                           fields_of(flow, VF_FORWARD));
}

static void analyse(void *state, vf_backend *be, const vf_batch *batch)
{
    flow_state *flow = state;
    flow->be = be;
    flow->batch = batch;
    /* Full batches differ only in what their tables hold. */
    if (batch->pairs.count == flow->layout->batch)
        be->ops->replay(be, solve, flow);
    else
        solve(flow);
    if (batch->pairs.count)
        make_products(flow, be, batch);
}

static const void *picture_of(pictures made, int pair)
{
    return made.memory.host ? (char *)made.memory.host + made.bytes_each * (size_t)pair : NULL;
}

static vf_deflated stream_of(vf_deflate_streams made, vf_size size, int pair)
{
    if (!made.data)
        return (vf_deflated){ 0 };
    return (vf_deflated){ made.data + vf_deflate_room(size) * (size_t)pair, made.bytes[pair] };
}

static vf_status decide(void *state, const vf_batch *batch, vf_error *err)
{
    (void)err;
    const flow_state *flow = state;
    const slot_products *slot = &flow->slots[batch->slot];
    for (int pair = 0; pair < batch->pairs.count; pair++) {
        vf_flow_result *result = &batch->results[pair].flow;
        for (int d = 0; d < VF_DIRECTIONS; d++) {
            result->field[d] = picture_of(slot->field[d], pair);
            result->colour[d] = picture_of(slot->colour[d], pair);
            result->deflated[d] = stream_of(slot->deflated[d], flow->layout->size, pair);
        }
        result->occlusion = picture_of(slot->occlusion, pair);
        if (flow->layout->products & VF_PRODUCT_NUMBERS)
            vf_flow_tally_read(slot->tally, flow->layout, pair, result);
    }
    return VF_OK;
}

const vf_analysis vf_flow_analysis = {
    .needs = needs_of, .state_size = state_size, .plan = plan, .analyse = analyse, .decide = decide
};
