#include "core/analyses/flow/net/pixel.h"
#include "core/analyses/flow/net/still_pixel.h"
#include "core/cpu/stages/net/parts.h"

static void propose_cell(const vf_net_propose *s, const vf_net_offsets *offsets, int image, int x,
                         int y)
{
    const int each = s->candidates.each;
    vf_vector *candidates = vf_net_candidates_of(s->candidates, image, x, y);
    candidates[0] = (vf_vector){ 0, 0 };
    if (s->matched.u.data)
        candidates[1] = vf_net_vector_at(s->matched, image, x, y);
    const vf_flow flow = s->flow;
    for (int k = vf_net_first_in_rings(s); k < each; k++) {
        const vf_net_offsets o = offsets[k];
        const vf_vector near = vf_net_vector_at(flow, image, x + o.near_x, y + o.near_y);
        const vf_vector far = o.far_x == o.near_x && o.far_y == o.near_y
                                  ? near
                                  : vf_net_vector_at(flow, image, x + o.far_x, y + o.far_y);
        candidates[k] =
            (vf_vector){ vf_net_extrapolated(near.u, far.u), vf_net_extrapolated(near.v, far.v) };
    }

    /* Whole vectors of lanes, so that no scalar loop is left over. */
    enum { STEP = 16 };
    float parts[2 * VF_NET_MAX_CANDIDATES] = { 0 };
    const vf_vector own = candidates[each - 1];
    for (int k = 0; k < each; k++) {
        parts[2 * k] = candidates[k].u - own.u;
        parts[2 * k + 1] = candidates[k].v - own.v;
    }
    for (int first = 0; first < 2 * each; first += STEP) {
#pragma omp simd
        for (int i = 0; i < STEP; i++)
            parts[first + i] = vf_net_compressed(parts[first + i]);
    }
    float *out = cell_of(&s->out, image, x, y) + s->channel;
    memcpy(out, parts, 2 * (size_t)each * sizeof *out);
    for (int c = 2 * each; c < s->out.channels - s->channel; c++)
        out[c] = 0;
}

static void propose_band(const void *stage, vf_band band)
{
    const vf_net_propose *s = stage;
    vf_net_offsets offsets[VF_NET_MAX_CANDIDATES];
    for (int k = 0; k < s->candidates.each; k++)
        offsets[k] = vf_net_offsets_of(s, k);
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < s->out.width; x++)
            propose_cell(s, offsets, band.plane, x, y);
}

static void match_cues_band(const void *stage, vf_band band)
{
    const vf_net_match_cues *s = stage;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < s->out.width; x++)
            for (int cue = 0; cue < vf_net_match_cue_count(s); cue++)
                cell_of(&s->out, band.plane, x, y)[s->channel + cue] =
                    vf_net_match_cue(s, band.plane, x, y, cue);
}

static void alignment_cues_band(const void *stage, vf_band band)
{
    const vf_net_alignment_cues *s = stage;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < s->out.width; x++)
            vf_net_cues_of(vf_net_moments_of(s, band.plane, x, y),
                           cell_of(&s->out, band.plane, x, y) + s->channel);
}

static void choose_cell(const vf_net_choose *s, int image, int x, int y)
{
    const int each = s->candidates.each;
    const float *head = cell_of(&s->head, image, x, y), *steps = head + each;
    const vf_vector *candidates = vf_net_candidates_of(s->candidates, image, x, y);
    const vf_vector own = candidates[each - 1];

    float weights[VF_NET_MAX_CANDIDATES] = { 0 }, highest = head[0], total = 0, u = 0, v = 0;
    for (int k = 0; k < each; k++) {
        weights[k] = head[k];
        highest = vf_maxf(highest, head[k]);
    }
#pragma omp simd
    for (int k = 0; k < VF_NET_MAX_CANDIDATES; k++)
        weights[k] = vf_nn_exp(weights[k] - highest);
    for (int k = 0; k < each; k++) {
        total += weights[k];
        u += weights[k] * (candidates[k].u - own.u);
        v += weights[k] * (candidates[k].v - own.v);
    }
    vf_row(s->flow.u, image, y)[x] = vf_net_chosen(own.u, u, weights[0], total, steps[0], steps[2]);
    vf_row(s->flow.v, image, y)[x] = vf_net_chosen(own.v, v, weights[0], total, steps[1], steps[3]);
}

static void choose_band(const void *stage, vf_band band)
{
    const vf_net_choose *s = stage;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < s->head.width; x++)
            choose_cell(s, band.plane, x, y);
}

VF_PIXEL vf_vector upsampled(const float *head, int pixel, const vf_vector *around)
{
    float logits[VF_NET_AROUND];
    VF_UNROLL
    for (int k = 0; k < VF_NET_AROUND; k++)
        logits[k] = head[k * VF_NET_CELL_PIXELS + pixel];
    return vf_net_upsampled(logits, around);
}

/* Rows are padded to whole cells. */
static void store_cell(vf_planes out, int image, int x, int y, const float *pixels)
{
    for (int row = 0; row < vf_min(VF_NET_CELL, out.height - y * VF_NET_CELL); row++)
        memcpy(vf_row(out, image, y * VF_NET_CELL + row) + x * VF_NET_CELL,
               pixels + row * VF_NET_CELL, VF_NET_CELL * sizeof *pixels);
}

static void upsample_cell(const vf_net_upsample *s, int image, int x, int y)
{
    const float *head = cell_of(&s->head, image, x, y);
    vf_vector around[VF_NET_AROUND];
    for (int k = 0; k < VF_NET_AROUND; k++)
        around[k] = vf_net_vector_at(s->flow, image, x + k % 3 - 1, y + k / 3 - 1);
    float u[VF_NET_CELL_PIXELS], v[VF_NET_CELL_PIXELS], confidence[VF_NET_CELL_PIXELS];
#pragma omp simd
    for (int i = 0; i < VF_NET_CELL_PIXELS; i++) {
        u[i] = upsampled(head, i, around).u;
        v[i] = upsampled(head, i, around).v;
        confidence[i] = vf_nn_sigmoid(head[VF_NET_AROUND * VF_NET_CELL_PIXELS + i]);
    }
    store_cell(s->out.u, image, x, y, u);
    store_cell(s->out.v, image, x, y, v);
    store_cell(s->confidence, image, x, y, confidence);
}

static void upsample_band(const void *stage, vf_band band)
{
    const vf_net_upsample *s = stage;
    for (int y = band.top; y < band.bottom && y * VF_NET_CELL < s->out.u.height; y++)
        for (int x = 0; x * VF_NET_CELL < s->out.u.width; x++)
            upsample_cell(s, band.plane, x, y);
}

#define EACH_PLACE(name, planes, function)                                                         \
    static void name(const void *stage, vf_band band)                                              \
    {                                                                                              \
        const vf_net_keep_still s = *(const vf_net_keep_still *)stage;                             \
        for (int y = band.top; y < band.bottom; y++)                                               \
            for (int x = 0; x < s.planes.width; x++)                                               \
                function(&s, band.plane, x, y);                                                    \
    }

EACH_PLACE(measure_blocks, scratch, vf_net_measure_block)
EACH_PLACE(classify_blocks, scratch, vf_net_classify_block)
EACH_PLACE(keep_pixels_still, confidence, vf_net_keep_pixel_still)

static void keep_still(vf_backend *be, const vf_net_keep_still *s)
{
    vf_cpu_bands(be, s->count, vf_size_of(s->scratch), measure_blocks, s);
    vf_cpu_bands(be, s->count, vf_size_of(s->scratch), classify_blocks, s);
    vf_cpu_bands(be, s->count, vf_size_of(s->confidence), keep_pixels_still, s);
}

static void propose(vf_backend *be, const vf_net_propose *s)
{
    for_rows_of(be, &s->out, s->count, propose_band, s);
}

static void match_cues(vf_backend *be, const vf_net_match_cues *s)
{
    vf_cpu_bands(be, s->count, vf_nn_size(&s->out), match_cues_band, s);
}

static void alignment_cues(vf_backend *be, const vf_net_alignment_cues *s)
{
    for_rows_of(be, &s->out, s->count, alignment_cues_band, s);
}

static void choose(vf_backend *be, const vf_net_choose *s)
{
    for_rows_of(be, &s->head, s->count, choose_band, s);
}

static void upsample(vf_backend *be, const vf_net_upsample *s)
{
    for_rows_of(be, &s->head, s->count, upsample_band, s);
}

const vf_net_stages VF_FOR_ISA(vf_cpu_net) = {
    .resize = VF_FOR_ISA(vf_cpu_net_resize),
    .prepare = VF_FOR_ISA(vf_cpu_net_prepare),
    .match = VF_FOR_ISA(vf_cpu_net_match),
    .propose = propose,
    .correlate = VF_FOR_ISA(vf_cpu_net_correlate),
    .match_cues = match_cues,
    .alignment_cues = alignment_cues,
    .choose = choose,
    .upsample = upsample,
    .keep_still = keep_still,
};
