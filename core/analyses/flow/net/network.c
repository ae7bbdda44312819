/* The network's forward pass, which follows cli/train/flow/network.py. */
#include "core/analyses/flow/net/network.h"

#include "core/analyses/flow/field/stages.h"
#include "core/analyses/flow/net/frame_pixel.h"

/* CONV(layer, input, other members of the vf_nn_convolution...), where net and pass are at hand. */
#define CONV(number, ...)                                                                          \
    vf_nn_convolve(pass, (vf_nn_convolution){ .layer = net->layers[number], .in = __VA_ARGS__ })

static vf_nn_tensor at(vf_nn_tensor ring, const int *frames)
{
    ring.at = frames;
    return ring;
}

static vf_nn_tensor doubled_plus(vf_nn_pass *pass, vf_nn_tensor coarse, vf_nn_tensor fine)
{
    return vf_nn_add(pass, (vf_nn_sum){ .in = coarse, .doublings = 1, .addend = fine });
}

static vf_nn_tensor residual(const vf_net *net, vf_nn_pass *pass, vf_net_residual layers,
                             vf_nn_tensor x, vf_nn_activation activation)
{
    const vf_nn_tensor inner = CONV(layers.first, x, .rectifies = true, .activation = VF_NN_RELU);
    return CONV(layers.second, inner, .addends = { x }, .activation = activation);
}

/* Halves the rectified input. The activation follows the last residual. */
static vf_nn_tensor halved(const vf_net *net, vf_nn_pass *pass, const vf_net_halving *layers,
                           vf_nn_tensor x, vf_nn_activation activation)
{
    x = CONV(layers->halve, x, .rectifies = true);
    for (int i = 0; i < layers->residual_count; i++)
        x = residual(net, pass, layers->residuals[i], x,
                     i + 1 == layers->residual_count ? activation : VF_NN_LINEAR);
    return x;
}

/* Three planes for each frame. */
static vf_planes new_planes(vf_nn_pass *pass, vf_size size, int *number)
{
    vf_planes planes = vf_planes_reshaped((vf_planes){ 0 }, size);
    const vf_nn_buffer buffer =
        vf_nn_new_buffer(pass, VF_NET_PLANES * planes.stride * sizeof(float));
    planes.data = buffer.data;
    *number = buffer.number;
    return planes;
}

static vf_nn_tensor input_of(const vf_net *net, vf_nn_pass *pass, const int *frames)
{
    const vf_size size = vf_size_of(net->encodings.pixels);
    int scratch, resized;
    vf_net_resize resize = { frames, pass->images, net->colour, .x = net->x, .y = net->y };
    resize.scratch = new_planes(pass, (vf_size){ net->colour.width, size.height }, &scratch);
    resize.out = new_planes(pass, size, &resized);
    if (VF_NN_STEP(pass, scratch, resized))
        pass->be->net->resize(pass->be, &resize);

    vf_net_prepare prepare = { frames, pass->images, resize.out,
                               .smoothed = net->encodings.pixels };
    prepare.scratch = new_planes(pass, size, &scratch);
    prepare.input =
        vf_nn_new_tensor(pass, (vf_size){ size.width / 2, size.height / 2 }, VF_NET_INPUTS);
    if (VF_NN_STEP(pass, resized, scratch, prepare.input.buffer))
        pass->be->net->prepare(pass->be, &prepare);
    return prepare.input;
}

void vf_net_encode(const vf_net *net, vf_nn_pass *pass, const int *frames)
{
    const vf_net_architecture *a = &net->architecture;
    const vf_net_encodings *kept = &net->encodings;
    vf_nn_tensor x = CONV(a->stem, input_of(net, pass, frames), .activation = VF_NN_RELU);
    CONV(a->detail, x, .out = at(kept->detail, frames));
    vf_nn_tensor skips[VF_NET_HALVINGS];
    for (int i = 0; i < VF_NET_HALVINGS; i++)
        x = skips[i] = halved(net, pass, &a->down[i], x, VF_NN_RELU);

    for (int i = 0; i < VF_NET_LEVELS; i++) {
        x = doubled_plus(pass, CONV(a->up[i], x), skips[VF_NET_FINE - i]);
        x = CONV(a->context[i], x, .activation = VF_NN_RELU, .out = at(kept->contexts[i], frames));
        const vf_nn_tensor features = at(kept->features[i][0], frames);
        vf_nn_normalise(pass,
                        (vf_nn_normalisation){ .in = CONV(a->features[i], x), .out = features });
        for (int octave = 1; octave < vf_net_levels[i].octaves; octave++)
            vf_nn_pool(pass, (vf_nn_pooling){ features, 1 << octave,
                                              .out = at(kept->features[i][octave], frames) });
    }
}

/* The pairs of a pass, at one level. */
typedef struct {
    const int *first, *second;
    int level;
    vf_nn_tensor context;
} evidence;

static void match(const vf_net *net, vf_backend *be, const evidence *e, int count)
{
    const vf_nn_tensor first = at(net->encodings.features[VF_NET_COARSE][0], e->first);
    const vf_nn_tensor second = at(first, e->second);
    be->net->match(
        be, &(vf_net_match){ first, second, count, net->best, net->penalties, net->matched });
    be->net->match(be, &(vf_net_match){ second, first, count, .best = net->best_reverse });
}

/* Fills an update's input, and its candidates. */
static void measure(const vf_net *net, vf_backend *be, const evidence *e, vf_flow flow, int count,
                    vf_net_candidates candidates, vf_nn_tensor out)
{
    const vf_net_level *level = &vf_net_levels[e->level];
    const int cues = vf_net_correlations(level);
    const vf_flow matched = e->level == VF_NET_COARSE ? net->matched : (vf_flow){ 0 };
    be->net->propose(be, &(vf_net_propose){ flow, matched, count, level->near, level->far,
                                            candidates, out, cues + level->cues });

    const vf_nn_tensor *features = net->encodings.features[e->level];
    vf_net_correlate correlate = { .first = at(features[0], e->first),
                                   .count = count,
                                   .octaves = level->octaves,
                                   .candidates = candidates,
                                   .tested = level->tested,
                                   .out = out };
    for (int i = 0; i < level->octaves; i++) {
        correlate.second[i] = at(features[i], e->second);
        correlate.radii[i] = level->radii[i];
    }
    be->net->correlate(be, &correlate);

    if (e->level == VF_NET_FINE)
        be->net->alignment_cues(be,
                                &(vf_net_alignment_cues){ e->first, e->second, count,
                                                          net->encodings.pixels, flow, out, cues });
    else
        be->net->match_cues(be, &(vf_net_match_cues){ flow, matched, count, net->best,
                                                      net->best_reverse, out, cues });
}

/* One recurrent step from `flow`. It gives the next state, and leaves the level's next field. */
static vf_nn_tensor update(const vf_net *net, vf_nn_pass *pass, const evidence *e, vf_flow flow,
                           vf_nn_tensor hidden)
{
    const vf_net_level *level = &vf_net_levels[e->level];
    const vf_net_update_layers *u = &net->architecture.updates[e->level];
    const vf_size size = vf_nn_size(&hidden);
    const vf_nn_buffer vectors =
        vf_nn_new_buffer(pass, vf_area(size) * (size_t)level->candidates * sizeof(vf_vector));
    const vf_net_candidates candidates = { vectors.data, size.width, size.height,
                                           level->candidates };
    vf_nn_tensor x = vf_nn_new_tensor(pass, size, net->layers[u->read].shape.inputs);
    if (VF_NN_STEP(pass, vectors.number, x.buffer))
        measure(net, pass->be, e, flow, pass->images, candidates, x);

    x = CONV(u->read, x, .activation = VF_NN_RELU);
    x = CONV(u->spread, x, .addends = { hidden, e->context });
    vf_nn_tensor skips[VF_NET_MAX_DEPTH];
    for (int i = 0; i < level->depth; i++) {
        skips[i] = x;
        x = halved(net, pass, &u->down[i], x, VF_NN_LINEAR);
    }
    for (int i = level->depth - 1; i >= 0; i--)
        x = doubled_plus(pass, x, skips[i]);
    x = CONV(u->gate, residual(net, pass, u->body, x, VF_NN_RELU));
    hidden = vf_nn_gate(pass, (vf_nn_gating){ hidden, x, .gate_bias = 1 });

    x = CONV(u->head, hidden);
    if (VF_NN_STEP(pass, x.buffer, vectors.number))
        pass->be->net->choose(pass->be,
                              &(vf_net_choose){ x, pass->images, candidates, net->flow[e->level] });
    return hidden;
}

void vf_net_estimate(const vf_net *net, vf_nn_pass *pass, const int *first, const int *second)
{
    const vf_net_architecture *a = &net->architecture;
    const vf_net_encodings *kept = &net->encodings;
    vf_backend *be = pass->be;
    evidence e = { .first = first, .second = second };
    if (be)
        match(net, be, &e, pass->images);

    vf_nn_tensor x = at(kept->contexts[VF_NET_COARSE], first);
    for (int i = 0; i < VF_NET_LEVELS; i++) {
        x = CONV(a->updates[i].start, x, .activation = VF_NN_TANH);
        if (i > 0)
            x = doubled_plus(pass, x, (vf_nn_tensor){ 0 });
        if (i > 0 && be)
            be->field->enlarge(
                be, &(vf_enlarge){ { net->flow[i - 1], 2, 2 }, net->flow[i], pass->images });
        e.level = i;
        e.context = CONV(a->updates[i].context, at(kept->contexts[i], first));
        for (int step = 0; step < net->steps[i]; step++)
            x = update(net, pass, &e, i == 0 && step == 0 ? net->matched : net->flow[i], x);
    }

    x = vf_nn_add(pass, (vf_nn_sum){ .in = x, .addend = at(kept->detail, first) });
    x = CONV(a->body, x, .activation = VF_NN_RELU);
    x = CONV(a->head, x);
    if (VF_NN_STEP(pass, x.buffer))
        pass->be->net->upsample(pass->be,
                                &(vf_net_upsample){ x, pass->images, net->flow[VF_NET_FINE],
                                                    net->out, net->confidence });
}
