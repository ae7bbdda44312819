#include "core/analyses/flow/net/architecture.h"

#include <stdio.h>

enum { STEM_CHANNELS = 32, DEEPEST_CHANNELS = 160, UPSAMPLER_CHANNELS = 96 };

const vf_net_level vf_net_levels[VF_NET_LEVELS] = {
    [VF_NET_COARSE] = { 16, 128, VF_NET_MATCH_FEATURES, 160, .depth = 2, .octaves = 3,
                        .radii = { 3, 2, 2 }, .near = 0x28421, .far = 0x48421,
                        .candidates = 3 + 5 * VF_NET_RING, .tested = 2 + 5 * VF_NET_RING,
                        .cues = 3 },
    [VF_NET_MIDDLE] = { 8, 96, 64, 96, .depth = 2, .octaves = 2, .radii = { 3, 2 }, .near = 0x28421,
                        .far = 0x48421, .candidates = 2 + 5 * VF_NET_RING,
                        .tested = 1 + 5 * VF_NET_RING, .cues = 1 },
    [VF_NET_FINE] = { VF_NET_CELL, 48, 32, 64, .depth = 1, .octaves = 1, .radii = { 1 },
                      .near = 0x412, .far = 0x412, .candidates = 2 + 3 * VF_NET_RING,
                      .tested = 1 + VF_NET_RING, .cues = VF_NET_ALIGNMENT_CUES },
};

int vf_net_correlations(const vf_net_level *level)
{
    int count = level->tested;
    for (int i = 0; i < level->octaves; i++)
        count += (2 * level->radii[i] + 1) * (2 * level->radii[i] + 1);
    return count;
}

/* Where layers are being added: in a module, whose name may have an index. */
typedef struct {
    vf_net_architecture *architecture;
    char name[48];
    bool is_normed;
} module;

static module child(module parent, const char *name)
{
    module m = parent;
    snprintf(m.name, sizeof m.name, "%.32s.%.12s", parent.name, name);
    return m;
}

static module item(module list, int index)
{
    return child(list, (char[]){ (char)('0' + index), 0 });
}

static module normed(module m)
{
    m.is_normed = true;
    return m;
}

/* Odd kernels keep the size, and even ones halve it. */
static int conv(module m, int inputs, int outputs, int kernel)
{
    vf_net_layer *layer = &m.architecture->layers[m.architecture->count];
    snprintf(layer->name, sizeof layer->name, "%s", m.name);
    layer->shape = (vf_nn_shape){ vf_divide_up(inputs, VF_NN_PACKET) * VF_NN_PACKET,
                                  vf_divide_up(outputs, VF_NN_PACKET) * VF_NN_PACKET, kernel,
                                  2 - kernel % 2, (kernel - 1) / 2 };
    layer->is_normed = m.is_normed;
    return m.architecture->count++;
}

static vf_net_residual residual(module m, int channels)
{
    const int first = conv(child(m, "first"), channels, channels, 3);
    return (vf_net_residual){ first, conv(child(m, "second"), channels, channels, 3) };
}

static vf_net_halving halving(module m, int inputs, int outputs, int kernel, int residuals)
{
    vf_net_halving h = { .halve = conv(item(m, 0), inputs, outputs, kernel),
                         .residual_count = residuals };
    for (int i = 0; i < residuals; i++)
        h.residuals[i] = residual(item(m, 1 + i), outputs);
    return h;
}

static void describe_encoder(vf_net_architecture *a)
{
    const module m = { a, "encoder", false };
    const int widths[] = { STEM_CHANNELS, vf_net_levels[VF_NET_FINE].context,
                           vf_net_levels[VF_NET_MIDDLE].context,
                           vf_net_levels[VF_NET_COARSE].context, DEEPEST_CHANNELS };
    const int residuals[VF_NET_HALVINGS] = { 1, 1, 2, 1 };
    a->stem = conv(normed(child(m, "stem")), VF_NET_INPUTS, STEM_CHANNELS, 3);
    for (int i = 0; i < VF_NET_HALVINGS; i++)
        a->down[i] =
            halving(normed(item(child(m, "down"), i)), widths[i], widths[i + 1], 4, residuals[i]);
    for (int i = 0; i < VF_NET_LEVELS; i++) {
        const int context = vf_net_levels[i].context;
        a->up[i] = conv(item(child(m, "up"), i), widths[VF_NET_HALVINGS - i], context, 1);
        a->context[i] = conv(normed(item(child(m, "context"), i)), context, context, 3);
        a->features[i] = conv(item(child(m, "features"), i), context, vf_net_levels[i].features, 1);
    }
}

static void describe_update(vf_net_architecture *a, int index)
{
    const module m = item((module){ a, "updates", false }, index);
    const vf_net_level *level = &vf_net_levels[index];
    const int hidden = level->hidden;
    const int previous = index ? vf_net_levels[index - 1].hidden : level->context;
    const int inputs = vf_net_correlations(level) + level->cues + 2 * level->candidates;
    vf_net_update_layers *u = &a->updates[index];
    u->start = conv(child(m, "start"), previous, hidden, 1);
    u->context = conv(child(m, "context"), level->context, hidden, 1);
    u->read = conv(child(m, "read"), inputs, hidden, 1);
    u->spread = conv(child(m, "spread"), hidden, hidden, 3);
    for (int i = 0; i < level->depth; i++)
        u->down[i] = halving(item(child(m, "down"), i), hidden, hidden, 2, 1);
    u->body = residual(child(m, "body"), hidden);
    u->gate = conv(child(m, "gate"), hidden, 2 * hidden, 1);
    u->head = conv(child(m, "head"), hidden, level->candidates + 4, 3);
}

void vf_net_describe(vf_net_architecture *a)
{
    a->count = 0;
    describe_encoder(a);
    for (int i = 0; i < VF_NET_LEVELS; i++)
        describe_update(a, i);
    const module m = { a, "upsampler", false };
    const int hidden = vf_net_levels[VF_NET_FINE].hidden;
    a->detail = conv(child(m, "detail"), STEM_CHANNELS, hidden, 2);
    a->body = conv(child(m, "body"), hidden, UPSAMPLER_CHANNELS, 3);
    a->head = conv(child(m, "head"), UPSAMPLER_CHANNELS, (9 + 1) * VF_NET_CELL_PIXELS, 1);
}
