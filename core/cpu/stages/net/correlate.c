#include "core/analyses/flow/net/pixel.h"
#include "core/cpu/stages/net/parts.h"

/* A dot product is summed in eight lanes on every instruction set. */
typedef float packet
    __attribute__((vector_size(VF_NN_PACKET * sizeof(float)), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(4 * sizeof(float))));

enum { MOST_SIDE = 2 * VF_NET_MAX_RADIUS + 2 };

/* One image of a second frame. */
typedef struct {
    const float *data;
    int width, height, pitch;
} map;

VF_PIXEL float dot_at(const float *own, map m, int x, int y, int channels)
{
    if (!vf_net_is_inside(x, y, m.width, m.height))
        return 0;
    const packet *a = (const packet *)own;
    const packet *b = (const packet *)(m.data + (y * m.width + x) * m.pitch);
    packet even = a[0] * b[0], odd = a[1] * b[1];
    VF_UNROLL
    for (int i = 2; i < channels / VF_NN_PACKET; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    const packet p = even + odd;
    const quad q = (quad){ p[0], p[1], p[2], p[3] } + (quad){ p[4], p[5], p[6], p[7] };
    return (q[0] + q[2]) + (q[1] + q[3]);
}

/* Samples side by side positions, and returns the end of them. */
VF_PIXEL float *sample_square(const float *own, map m, vf_net_position x, vf_net_position y,
                              int side, int channels, float *out)
{
    float above[MOST_SIDE] = { 0 };
    for (int row = 0; row <= side; row++) {
        float left = dot_at(own, m, x.low, y.low + row, channels);
        for (int i = 0; i < side; i++) {
            const float right = dot_at(own, m, x.low + i + 1, y.low + row, channels);
            const float below = vf_lerp(left, right, x.weight);
            if (row)
                *out++ = VF_NET_GAIN * vf_lerp(above[i], below, y.weight);
            above[i] = below;
            left = right;
        }
    }
    return out;
}

VF_PIXEL void correlate_cell(const vf_net_correlate *s, const map *maps, int image, int x, int y,
                             int channels)
{
    const float *own = cell_of(&s->first, image, x, y);
    const vf_vector *candidates = vf_net_candidates_of(s->candidates, image, x, y);
    const vf_vector w = candidates[s->candidates.each - 1];
    float *out = cell_of(&s->out, image, x, y);
    for (int octave = 0; octave < s->octaves; octave++) {
        const int radius = s->radii[octave];
        out = sample_square(own, maps[octave], vf_net_window_start((float)x + w.u, octave, radius),
                            vf_net_window_start((float)y + w.v, octave, radius), 2 * radius + 1,
                            channels, out);
        for (int k = 0; octave == 0 && k < s->tested; k++)
            out = sample_square(own, maps[0], vf_net_position_of((float)x + candidates[k].u),
                                vf_net_position_of((float)y + candidates[k].v), 1, channels, out);
    }
}

static void correlate_band(const void *stage, vf_band band)
{
    const vf_net_correlate *s = stage;
    map maps[VF_NET_MAX_OCTAVES];
    for (int i = 0; i < s->octaves; i++) {
        const vf_nn_tensor *t = &s->second[i];
        maps[i] = (map){ cell_of(t, band.plane, 0, 0), t->width, t->height, t->pitch };
    }
    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x < s->out.width; x++) {
            if (s->first.channels == 32)
                correlate_cell(s, maps, band.plane, x, y, 32);
            else if (s->first.channels == 64)
                correlate_cell(s, maps, band.plane, x, y, 64);
            else
                correlate_cell(s, maps, band.plane, x, y, 128);
        }
    }
}

void VF_FOR_ISA(vf_cpu_net_correlate)(vf_backend *be, const vf_net_correlate *s)
{
    for_rows_of(be, &s->out, s->count, correlate_band, s);
}
