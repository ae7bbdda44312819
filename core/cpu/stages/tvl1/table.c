#include <string.h>

#include "core/cpu/stages/tvl1/parts.h"

static void rescale_band(const void *stage, vf_band band)
{
    const vf_tvl1_rescale s = *(const vf_tvl1_rescale *)stage;
    const int plane = vf_tvl1_rescaled_plane(&s, band.plane);
    for (int y = band.top; y < band.bottom; y++) {
        float *out = vf_row(s.out, plane, y);
#pragma omp simd
        for (int x = 0; x < s.out.width; x++)
            out[x] = vf_tvl1_rescaled(&s, plane, x, y);
    }
}

static void rescale(vf_backend *be, const vf_tvl1_rescale *s)
{
    vf_cpu_bands(be, s->frames.count, vf_size_of(s->out), rescale_band, s);
}

static void differentiate_band(const void *stage, vf_band band)
{
    const vf_tvl1_differentiate s = *(const vf_tvl1_differentiate *)stage;
    const int width = vf_texels_size(vf_size_of(s.images)).width;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < width; x++)
            vf_tvl1_differentiate_pixel(&s, band.plane, x, y);
}

static void differentiate(vf_backend *be, const vf_tvl1_differentiate *s)
{
    vf_cpu_bands(be, s->pairs.count, vf_texels_size(vf_size_of(s->images)), differentiate_band, s);
}

static void return_band(const void *context, vf_band band)
{
    const vf_tvl1_work *work = context;
    for (int i = VF_U; i <= VF_V; i++) {
        const vf_planes from = work->stage->unknowns[1][i], to = work->stage->unknowns[0][i];
        for (int y = band.top; y < band.bottom; y++)
            memcpy(vf_row(to, work->field, y), vf_row(from, work->field, y),
                   (size_t)from.width * sizeof(float));
    }
}

typedef struct {
    vf_backend *be;
    const vf_tvl1_solve *stage;
} solving;

/* Each pair converges at its own rate, and shares its passes with any CPUs that the others leave.
 */
static void solve_pair(void *context, int field)
{
    static void (*const bands[])(const void *, vf_band) = {
        [VF_PASS_LINEARISE] = VF_FOR_ISA(vf_tvl1_linearise_band),
        [VF_PASS_ITERATE] = VF_FOR_ISA(vf_tvl1_iterate_band),
        [VF_PASS_RETURN] = return_band,
    };
    const solving *all = context;
    const vf_tvl1_solve *s = all->stage;
    vf_tvl1_progress *progress = &s->progress[field];
    while (!vf_cpu_is_interrupted(all->be)) {
        const vf_tvl1_work work = { s, field,
                                    vf_tvl1_next_pass(s, progress->state, VF_TVL1_FUSED) };
        if (work.pass.type == VF_PASS_NONE)
            return;
        progress->change = 0;
        const int halo = work.pass.type == VF_PASS_ITERATE ? work.pass.iterations : 0;
        vf_cpu_bands_with_halo(all->be, 1, vf_size_of(s->images), halo, bands[work.pass.type],
                               &work);
        progress->state = vf_tvl1_advance(s, progress->state, work.pass, progress->change);
    }
}

static void solve(vf_backend *be, const vf_tvl1_solve *s)
{
    vf_pool_for(be->pool, s->pairs.count, solve_pair, &(solving){ be, s });
}

const vf_tvl1_stages VF_FOR_ISA(vf_cpu_tvl1) = { rescale, differentiate, solve };
