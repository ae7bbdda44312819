/* The learned flow: its presets, and the memory that its network runs in. */
#include "core/analyses/flow/algorithm.h"
#include "core/analyses/flow/net/network.h"
#include "core/analyses/flow/net/tables.h"

/* The network halves its input six times. */
enum { SIZE_MULTIPLE = 64 };
/* So many of its pixels fill a large GPU, in under a gigabyte. */
enum { BATCH_PIXELS = 1 << 23 };

/* As in cli/train/flow/estimate.py. */
static const struct {
    int steps[VF_NET_LEVELS];
    double zoom;     /* frames are enlarged by this much, */
    int most_pixels; /* but to no more than this, and larger ones are reduced */
} presets[] = {
    [VF_PRESET_FAST] = { { 2, 1, 1 }, 1, 960 * 540 },
    [VF_PRESET_BALANCED] = { { 4, 3, 2 }, 1, 1280 * 720 },
    [VF_PRESET_BEST] = { { 6, 5, 2 }, 1.5, 1920 * 1080 },
};

typedef struct {
    vf_net net;
    const vf_net_weights *weights;
    vf_mirror packed[VF_NET_MAX_LAYERS];
    vf_net_cubic x, y;
    vf_mirror penalties;
    vf_nn_plan encoding, estimating;
    void *memory; /* which the two passes take turns in */
    int level;    /* of the pyramid */
    vf_net_keep_still still;
} learned_flow;

static vf_size working_size(vf_flow_preset preset, vf_size size)
{
    const double zoom =
        fmin(presets[preset].zoom, sqrt(presets[preset].most_pixels / (double)vf_area(size)));
    return (vf_size){ vf_max((int)lrint(size.width * zoom), 1),
                      vf_max((int)lrint(size.height * zoom), 1) };
}

/* The pyramid serves only vf_net_keep_still, whose blocks are to be about 8 of the network's pixels
 * wide, and at least 8 of the frame's. */
static vf_flow_needs needs(const vf_flow_settings *settings, vf_size size)
{
    const size_t pixels = vf_area(working_size(settings->preset, size));
    const int level = vf_max(1 + (int)lrint(log2((double)vf_area(size) / (double)pixels) / 2), 1);
    return (vf_flow_needs){ .levels = { level, level },
                            .largest_batch = (int)(BATCH_PIXELS / pixels) };
}

static vf_size cells_of(vf_size size, int stride)
{
    return (vf_size){ size.width / stride, size.height / stride };
}

static void plan_weights(learned_flow *flow, vf_arena *arena)
{
    vf_net *net = &flow->net;
    vf_net_describe(&net->architecture);
    for (int i = 0; i < net->architecture.count; i++) {
        const vf_nn_shape shape = net->architecture.layers[i].shape;
        flow->packed[i] = vf_arena_mirror(arena, vf_nn_packed_bytes(shape, arena->host_is_device));
        net->layers[i] = vf_nn_layer_at(shape, flow->packed[i].device);
    }
}

static void plan_encodings(vf_net_encodings *kept, vf_size size, int frames, vf_arena *arena)
{
    kept->pixels = vf_arena_planes(arena, size, frames);
    for (int i = 0; i < VF_NET_LEVELS; i++) {
        const vf_net_level *level = &vf_net_levels[i];
        kept->contexts[i] =
            vf_nn_arena_tensor(arena, cells_of(size, level->stride), level->context, frames);
        for (int octave = 0; octave < level->octaves; octave++)
            kept->features[i][octave] = vf_nn_arena_tensor(
                arena, cells_of(size, level->stride << octave), level->features, frames);
    }
    kept->detail = vf_nn_arena_tensor(arena, cells_of(size, VF_NET_CELL),
                                      vf_net_levels[VF_NET_FINE].hidden, frames);
}

static void plan_fields(learned_flow *flow, vf_size size, int fields, vf_arena *arena)
{
    vf_net *net = &flow->net;
    const vf_size coarse = cells_of(size, vf_net_levels[VF_NET_COARSE].stride);
    flow->penalties = vf_arena_mirror(arena, vf_net_penalty_bytes(coarse));
    net->penalties = flow->penalties.device;
    net->matched = vf_arena_flow(arena, coarse, fields);
    net->best = vf_arena_planes(arena, coarse, fields);
    net->best_reverse = vf_arena_planes(arena, coarse, fields);
    for (int i = 0; i < VF_NET_LEVELS; i++)
        net->flow[i] = vf_arena_flow(arena, cells_of(size, vf_net_levels[i].stride), fields);
}

static void plan_passes(learned_flow *flow, const vf_flow_problem *problem, vf_arena *arena)
{
    vf_nn_pass pass = vf_nn_trace(&flow->encoding, problem->frames, arena);
    vf_net_encode(&flow->net, &pass, NULL);
    pass = vf_nn_trace(&flow->estimating, problem->fields, arena);
    vf_net_estimate(&flow->net, &pass, NULL, NULL);
    const size_t encoding = vf_nn_place(&flow->encoding);
    const size_t estimating = vf_nn_place(&flow->estimating);
    flow->memory = vf_arena_device(arena, encoding > estimating ? encoding : estimating);
}

static void plan_keeping_still(learned_flow *flow, const vf_flow_problem *problem, vf_zoomed fields,
                               vf_arena *arena)
{
    flow->level = problem->levels.finest;
    const vf_size size = vf_level_size(problem->size, flow->level);
    const vf_size blocks = { vf_divide_up(size.width, VF_NET_BLOCK),
                             vf_divide_up(size.height, VF_NET_BLOCK) };
    flow->still = (vf_net_keep_still){
        .scratch = vf_arena_planes(arena, blocks, VF_NET_STILL_PLANES * problem->fields),
        .confidence = flow->net.confidence,
        .flow = fields.flow,
        .x = fields.x / (float)(1 << flow->level),
        .y = fields.y / (float)(1 << flow->level),
    };
}

static vf_zoomed plan(void *state, const vf_flow_problem *problem, vf_arena *arena)
{
    learned_flow *flow = state;
    vf_net *net = &flow->net;
    const vf_flow_preset preset = problem->settings->preset;
    const vf_size from = problem->size, to = working_size(preset, from);
    const vf_size padded = { vf_divide_up(to.width, SIZE_MULTIPLE) * SIZE_MULTIPLE,
                             vf_divide_up(to.height, SIZE_MULTIPLE) * SIZE_MULTIPLE };
    flow->weights = problem->settings->model.weights;
    for (int i = 0; i < VF_NET_LEVELS; i++)
        net->steps[i] = presets[preset].steps[i];
    net->colour = problem->colour;
    net->x = vf_net_cubic_plan(&flow->x, from.width, to.width, padded.width, arena);
    net->y = vf_net_cubic_plan(&flow->y, from.height, to.height, padded.height, arena);
    net->out = vf_arena_flow(arena, to, problem->fields);
    net->confidence = vf_arena_planes(arena, to, problem->fields);
    if (problem->confidence)
        *problem->confidence = net->confidence;
    plan_weights(flow, arena);
    plan_encodings(&net->encodings, padded, problem->planes, arena);
    plan_fields(flow, padded, problem->fields, arena);
    plan_passes(flow, problem, arena);
    const vf_zoomed fields = { net->out, (float)from.width / (float)to.width,
                               (float)from.height / (float)to.height };
    plan_keeping_still(flow, problem, fields, arena);
    return fields;
}

static void start(const void *state, vf_backend *be)
{
    const learned_flow *flow = state;
    for (int i = 0; i < flow->net.architecture.count; i++) {
        const vf_nn_shape shape = flow->net.layers[i].shape;
        vf_nn_pack(shape, flow->weights->layers[i], be->host_is_device, flow->packed[i].host);
        be->ops->upload(be, flow->packed[i], vf_nn_packed_bytes(shape, be->host_is_device));
    }
    vf_net_cubic_upload(&flow->x, be);
    vf_net_cubic_upload(&flow->y, be);
    const vf_size coarse = vf_size_of(flow->net.best);
    vf_net_fill_penalties(coarse, flow->penalties.host);
    be->ops->upload(be, flow->penalties, vf_net_penalty_bytes(coarse));
}

static void prepare(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_frames frames)
{
    (void)pyramid;
    const learned_flow *flow = state;
    vf_nn_pass pass = vf_nn_begin(&flow->encoding, flow->memory, be, frames.count);
    vf_net_encode(&flow->net, &pass, frames.at);
}

static void solve(const void *state, vf_backend *be, const vf_pyramid *pyramid, vf_pairs pairs)
{
    const learned_flow *flow = state;
    vf_nn_pass pass = vf_nn_begin(&flow->estimating, flow->memory, be, pairs.count);
    vf_net_estimate(&flow->net, &pass, pairs.first, pairs.second);

    vf_net_keep_still still = flow->still;
    still.first = pairs.first;
    still.second = pairs.second;
    still.count = pairs.count;
    still.images = pyramid->at[flow->level];
    be->net->keep_still(be, &still);
}

const vf_flow_algorithm vf_learned_flow = { .state_size = sizeof(learned_flow),
                                            .needs = needs,
                                            .plan = plan,
                                            .prepare = prepare,
                                            .solve = solve,
                                            .start = start,
                                            .reads_colour = true,
                                            .gives_confidence = true };
