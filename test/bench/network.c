/* Times each stage of the learned flow on a GPU, for a batch of 1080p frames that pan. It prints a
 * line for each convolution, which cudnn.py reads, and then the time of each stage for a pair. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/flow/algorithm.h"
#include "core/nn/stages.h"
#include "cuda/cuda.h"
#include "io/model/flow_model.h"

enum { REPEATS = 8, MOST_FRAMES = 32, PAN = 3 };
static const vf_size SIZE = { 1920, 1080 };

static vf_nn_stages nn;
static vf_net_stages net;

typedef struct total {
    const char *name;
    double seconds;
    struct total *next;
} total;

static total *totals;
static double latest_seconds;

static void require(vf_status status, const vf_error *err)
{
    if (status == VF_OK)
        return;
    fprintf(stderr, "network: %s\n", err->message);
    exit(1);
}

static void finish(vf_backend *be, total *stage)
{
    double seconds;
    vf_error err;
    be->ops->end(be, 0);
    require(be->ops->wait(be, 0, &seconds, &err), &err);
    if (stage->seconds == 0) {
        stage->next = totals;
        totals = stage;
    }
    stage->seconds += latest_seconds = seconds / REPEATS;
}

/* A stage gives the same when it is repeated. Its first call loads its kernels. */
#define TIMED(table, name, Stage)                                                                  \
    static void name(vf_backend *be, const Stage *stage)                                           \
    {                                                                                              \
        static total sum = { #name, 0, NULL };                                                     \
        (table).name(be, stage);                                                                   \
        be->ops->begin(be, 0);                                                                     \
        for (int i = 0; i < REPEATS; i++)                                                          \
            (table).name(be, stage);                                                               \
        finish(be, &sum);                                                                          \
    }

TIMED(nn, convolve, vf_nn_convolution)
TIMED(nn, add, vf_nn_sum)
TIMED(nn, pool, vf_nn_pooling)
TIMED(nn, normalise, vf_nn_normalisation)
TIMED(nn, gate, vf_nn_gating)
TIMED(net, resize, vf_net_resize)
TIMED(net, prepare, vf_net_prepare)
TIMED(net, match, vf_net_match)
TIMED(net, propose, vf_net_propose)
TIMED(net, correlate, vf_net_correlate)
TIMED(net, match_cues, vf_net_match_cues)
TIMED(net, alignment_cues, vf_net_alignment_cues)
TIMED(net, choose, vf_net_choose)
TIMED(net, upsample, vf_net_upsample)
TIMED(net, keep_still, vf_net_keep_still)

static void convolve_and_print(vf_backend *be, const vf_nn_convolution *s)
{
    const vf_nn_shape shape = s->layer.shape;
    convolve(be, s);
    printf("layer %d %d %d %d %d %d %d %d %.2f\n", s->count, s->in.height, s->in.width,
           shape.inputs, shape.outputs, shape.kernel, shape.stride, shape.padding,
           1e6 * latest_seconds);
}

typedef struct {
    void *state;
    vf_mirror colour, indices;
    vf_pyramid pyramid;
    vf_flow_problem problem;
} bench;

static void plan(bench *b, vf_arena *arena)
{
    const int planes = b->problem.planes * VF_COLOUR_PLANES;
    b->colour = vf_arena_mirror(arena, vf_area(SIZE) * (size_t)planes);
    b->indices = vf_arena_mirror(arena, (size_t)b->problem.planes * sizeof(int));
    b->problem.colour =
        (vf_byte_planes){ b->colour.device, SIZE.width, SIZE.height, SIZE.width, vf_area(SIZE) };
    b->problem.levels = vf_learned_flow.needs(b->problem.settings, SIZE).levels;
    vf_pyramid_plan(&b->pyramid, SIZE, b->problem.levels, b->problem.planes, arena);
    vf_learned_flow.plan(b->state, &b->problem, arena);
}

/* Random blocks of 8 by 8 pixels. */
static void upload_frames(const bench *b, vf_backend *be)
{
    const int frames = b->problem.planes;
    uint8_t *next = b->colour.host;
    for (int plane = 0; plane < frames * VF_COLOUR_PLANES; plane++)
        for (int y = 0; y < SIZE.height; y++)
            for (int x = 0; x < SIZE.width; x++) {
                const unsigned block = (unsigned)((x + PAN * (plane / 4)) / 8 + y / 8 * 997);
                *next++ = (uint8_t)(block * block * 2654435761U >> 24);
            }
    for (int i = 0; i < frames; i++)
        ((int *)b->indices.host)[i] = i;
    be->ops->upload(be, b->colour, (size_t)(next - (uint8_t *)b->colour.host));
    be->ops->upload(be, b->indices, (size_t)frames * sizeof(int));
}

static void run(bench *b, vf_backend *be)
{
    const int *indices = b->indices.device, batch = b->problem.frames;
    vf_byte_planes grey = b->problem.colour;
    grey.stride *= VF_COLOUR_PLANES;
    vf_pyramid_build(&b->pyramid, be, grey, (vf_frames){ indices, batch + 1 });
    vf_learned_flow.prepare(b->state, be, &b->pyramid, (vf_frames){ indices + batch, 1 });
    nn = *be->nn;
    net = *be->net;
    static const vf_nn_stages timed_nn = { convolve_and_print, add, pool, normalise, gate };
    static const vf_net_stages timed_net = { resize,    prepare,    match,          propose,
                                             correlate, match_cues, alignment_cues, choose,
                                             upsample,  keep_still };
    be->nn = &timed_nn;
    be->net = &timed_net;
    vf_learned_flow.prepare(b->state, be, &b->pyramid, (vf_frames){ indices, batch });
    vf_learned_flow.solve(b->state, be, &b->pyramid, (vf_pairs){ indices, indices + 1, batch });
    for (const total *stage = totals; stage; stage = stage->next)
        printf("%-16s %8.1f us a pair\n", stage->name, 1e6 * stage->seconds / batch);
}

int main(int argc, char **argv)
{
    static const char *const presets[] = { "fast", "balanced", "best" };
    vf_flow_preset preset = VF_PRESET_FAST;
    while (argc == 3 && preset <= VF_PRESET_BEST && strcmp(argv[1], presets[preset]) != 0)
        preset++;
    const int batch = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (preset > VF_PRESET_BEST || batch < 1 || batch > MOST_FRAMES) {
        fprintf(stderr, "usage: network fast|balanced|best BATCH\n");
        return 2;
    }
    vf_error err;
    vf_flow_settings settings = { .preset = preset };
    vf_backend *be;
    require(vf_flow_model_built_in(&settings.model, &err), &err);
    require(vf_cuda_open(0, &be, &err), &err);

    bench b = { .state = calloc(1, vf_learned_flow.state_size),
                .problem = { &settings, SIZE, .fields = batch, .every = 1, .planes = batch + 1,
                             .frames = batch } };
    require(b.state ? VF_OK : vf_fail_memory(&err), &err);
    vf_arena needed = { 0 }, arena = { 0 };
    plan(&b, &needed);
    require(be->ops->reserve(be, needed.device_bytes, needed.host_bytes, &arena.blocks, &err),
            &err);
    plan(&b, &arena);
    vf_learned_flow.start(b.state, be);
    upload_frames(&b, be);
    run(&b, be);
    printf("%-16s %8zu MB\n", "memory", vf_megabytes_for(needed.device_bytes));
    free(b.state);
    free(settings.model.weights);
    be->ops->close(be);
    return 0;
}
