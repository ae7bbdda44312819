#include <stdalign.h>
#include <string.h>

#include "core/analyses/flow/hs/pixel.h"
#include "core/cpu/stage.h"

static void warp_band(const void *stage, vf_band band)
{
    const vf_hs_warp s = *(const vf_hs_warp *)stage;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < s.out.width; x++)
            vf_hs_warp_pixel(&s, band.plane, x, y);
}

static void warp(vf_backend *be, const vf_hs_warp *s)
{
    vf_cpu_bands(be, s->pairs.count, vf_size_of(s->out), warp_band, s);
}

static void linearise_band(const void *stage, vf_band band)
{
    const vf_hs_linearise s = *(const vf_hs_linearise *)stage;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < s.warped.width; x++)
            vf_hs_linearise_pixel(&s, band.plane, x, y);
}

static void linearise(vf_backend *be, const vf_hs_linearise *s)
{
    vf_cpu_bands(be, s->pairs.count, vf_size_of(s->warped), linearise_band, s);
}

/* A pass goes down strips of the image. Each sweep trails the one before it by a row, so all work
 * on a few rows that stay in the cache. Each also spoils a pixel at every edge of the strip, which
 * therefore reads a margin that it does not write. */
enum { FUSED = 16, STRIP = 480, LINE = STRIP + 2 * FUSED, GUARD = 16 };

typedef struct {
    alignas(64) float u[GUARD + LINE + GUARD], v[GUARD + LINE + GUARD];
} step_row;

typedef struct {
    alignas(64) float x[LINE], y[LINE], t[LINE];
} term_row;

typedef struct {
    step_row steps[FUSED + 1][3]; /* by sweeps made, then by row modulo 3 */
    term_row terms[FUSED + 1];    /* by row modulo their number */
} window;

static void load_mirrored(float *line, vf_planes from, int plane, int left, int y, int count)
{
    const float *row = vf_row(from, plane, vf_reflect(y, from.height));
    const int first = vf_max(-left, 0), end = vf_min(count, from.width - left);
    for (int i = 0; i < first; i++)
        line[i] = row[vf_reflect(left + i, from.width)];
    memcpy(line + first, row + (left + first), (size_t)(end - first) * sizeof *line);
    for (int i = end; i < count; i++)
        line[i] = row[vf_reflect(left + i, from.width)];
}

VF_PIXEL void sweep_pixel(step_row *out, const step_row *above, const step_row *row,
                          const step_row *below, const term_row *terms, int i)
{
    const int x = GUARD + i;
    const vf_vector sum = { (row->u[x - 1] + row->u[x + 1]) + (above->u[x] + below->u[x]),
                            (row->v[x - 1] + row->v[x + 1]) + (above->v[x] + below->v[x]) };
    const vf_vector d = vf_hs_sweep_pixel(sum, terms->x[i], terms->y[i], terms->t[i]);
    out->u[x] = d.u;
    out->v[x] = d.v;
}

static void sweep_row(window *w, int sweep, int row, int count)
{
    const step_row *last = w->steps[sweep - 1];
    const step_row *above = &last[(row - 1) % 3], *same = &last[row % 3];
    const step_row *below = &last[(row + 1) % 3];
    const term_row *terms = &w->terms[row % (FUSED + 1)];
    step_row *out = &w->steps[sweep][row % 3];
#pragma omp simd
    for (int i = 0; i < count; i++)
        sweep_pixel(out, above, same, below, terms, i);
}

static void store(float *restrict out, const float *restrict d, int count, bool add)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        out[i] = add ? out[i] + d[i] : d[i];
}

static void sweep_strip(const vf_hs_pass *s, vf_band band, int x, window *w)
{
    const int width = vf_min(STRIP, s->out.u.width - x), count = width + 2 * FUSED;
    const int left = x - FUSED, top = band.top - s->sweeps;
    for (int row = 0; top + row < band.bottom + s->sweeps; row++) {
        term_row *terms = &w->terms[row % (FUSED + 1)];
        load_mirrored(terms->x, s->terms.x, band.plane, left, top + row, count);
        load_mirrored(terms->y, s->terms.y, band.plane, left, top + row, count);
        load_mirrored(terms->t, s->terms.t, band.plane, left, top + row, count);
        if (!s->first) {
            step_row *in = &w->steps[0][row % 3];
            load_mirrored(in->u + GUARD, s->in.u, band.plane, left, top + row, count);
            load_mirrored(in->v + GUARD, s->in.v, band.plane, left, top + row, count);
        }
        for (int sweep = 1; sweep <= vf_min(s->sweeps, row / 2); sweep++)
            sweep_row(w, sweep, row - sweep, count);

        const int y = top + row - s->sweeps;
        if (y >= band.top) {
            const step_row *d = &w->steps[s->sweeps][(row - s->sweeps) % 3];
            store(vf_row(s->out.u, band.plane, y) + x, d->u + GUARD + FUSED, width, s->last);
            store(vf_row(s->out.v, band.plane, y) + x, d->v + GUARD + FUSED, width, s->last);
        }
    }
}

static void sweep_band(const void *stage, vf_band band)
{
    const vf_hs_pass *s = stage;
    window w = { 0 }; /* the guards, and the first pass's input */
    for (int x = 0; x < s->out.u.width; x += STRIP)
        sweep_strip(s, band, x, &w);
}

static void solve(vf_backend *be, const vf_hs_solve *s)
{
    for (int passes = 0, done = 0; done < s->sweeps; passes++, done += FUSED) {
        const vf_hs_pass pass = vf_hs_next_pass(s, passes, done, vf_min(FUSED, s->sweeps - done));
        vf_cpu_bands_with_halo(be, s->count, vf_size_of(s->flow.u), pass.sweeps, sweep_band, &pass);
    }
}

const vf_hs_stages VF_FOR_ISA(vf_cpu_hs) = { warp, linearise, solve };
