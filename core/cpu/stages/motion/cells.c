#include <string.h>

#include "core/cpu/stages/motion/parts.h"

/* With a constant span, the loop is vectorised. */
VF_PIXEL void sum_cells(int *restrict sums, const uint16_t *restrict columns, int count, int span)
{
#pragma omp simd
    for (int x = 0; x < count; x++) {
        int sum = 0;
#pragma GCC unroll 8
        for (int i = 0; i < span; i++)
            sum += columns[x * span + i];
        sums[x] = sum;
    }
}

static void downsample_plane(int *sums, const vf_downsample *s, int plane, int top, int bottom)
{
    uint16_t columns[VF_MAX_SIDE + UINT8_MAX];
    const int count = s->seen.width, width = s->frame.width;
    memset(columns, 0, (size_t)(count * s->span) * sizeof *columns);
    for (int y = top; y < bottom; y++) {
        const uint8_t *row = vf_byte_row(s->frame, plane, y);
#pragma omp simd
        for (int x = 0; x < width; x++)
            columns[x] += row[x];
    }
    if (s->span == 1)
        sum_cells(sums, columns, count, 1);
    else if (s->span == 2)
        sum_cells(sums, columns, count, 2);
    else if (s->span == 3)
        sum_cells(sums, columns, count, 3);
    else if (s->span == 5)
        sum_cells(sums, columns, count, 5);
    else
        sum_cells(sums, columns, count, s->span);
}

VF_PIXEL void downsample_cell(const vf_downsample *s, int sums[3][VF_MAX_SIDE], int x, int y,
                              int rows)
{
    const int pixels = rows * vf_min(s->span, s->frame.width - x * s->span);
    vf_put_ycbcr(s->seen, 0, x, y, vf_ycbcr_of(sums[0][x], sums[1][x], sums[2][x], pixels));
}

static void downsample_band(const void *stage, vf_band band)
{
    const vf_downsample s = *(const vf_downsample *)stage;
    for (int y = band.top; y < band.bottom; y++) {
        const int top = y * s.span, bottom = vf_min(top + s.span, s.frame.height);
        int sums[3][VF_MAX_SIDE];
        for (int c = 0; c < 3; c++)
            downsample_plane(sums[c], &s, VF_RED + c, top, bottom);
#pragma omp simd
        for (int x = 0; x < s.seen.width; x++)
            downsample_cell(&s, sums, x, y, bottom - top);
    }
}

static void downsample(vf_backend *be, const vf_downsample *s)
{
    vf_cpu_bands(be, 1, (vf_size){ s->frame.width, s->seen.height }, downsample_band, s);
}

/* A loop that touches bytes does four times as many cells at once, for which there are not the
 * registers. So here and in learning, the bytes have loops of their own. */
typedef struct {
    int levels[VF_MAX_SIDE], differs[VF_MAX_SIDE];
} row_scores;

VF_PIXEL void score_between(const vf_classify *s, vf_camera camera, row_scores *row, int x, int y,
                            int left, int right)
{
    const vf_cross at = {
        x, y, left, right, vf_max(y - 1, 0), vf_min(y + 1, s->misfit.height - 1)
    };
    const vf_cell_scores scores = vf_score_cell(s, camera, at);
    row->levels[x] = scores.level;
    row->differs[x] = scores.differs;
    vf_row(s->misfit, 0, y)[x] = scores.misfit;
}

static void classify_band(const void *stage, vf_band band)
{
    const vf_classify s = *(const vf_classify *)stage;
    const vf_camera camera = *s.scene.camera;
    const int last = s.misfit.width - 1;
    for (int y = band.top; y < band.bottom; y++) {
        row_scores row;
#pragma omp simd
        for (int x = 1; x < last; x++)
            score_between(&s, camera, &row, x, y, x - 1, x + 1);
        for (int x = 0; x <= last; x += vf_max(last, 1))
            score_between(&s, camera, &row, x, y, vf_max(x - 1, 0), vf_min(x + 1, last));
#pragma omp simd
        for (int x = 0; x <= last; x++)
            vf_put_scores(&s, x, y, row.levels[x], row.differs[x]);
    }
}

static void classify(vf_backend *be, const vf_classify *s)
{
    vf_cpu_bands(be, 1, vf_size_of(s->misfit), classify_band, s);
}

/* With a constant gathering, the loops are vectorised. */
VF_PIXEL void box_filter_row(const vf_box_filter *s, vf_box_filter_op op, int y)
{
    const int width = s->in.width, radius = s->radius;
    const float share = vf_box_filter_scale(s);
    uint16_t padded[VF_MAX_SIDE + 2 * VF_MAX_RADIUS], totals[VF_MAX_SIDE],
        *columns = padded + radius;
    const uint8_t *row = vf_byte_row(s->in, 0, vf_max(y - radius, 0));
#pragma omp simd
    for (int x = 0; x < width; x++)
        columns[x] = row[x];
    for (int j = 1 - radius; j <= radius; j++) {
        row = vf_byte_row(s->in, 0, vf_clamp(y + j, 0, s->in.height - 1));
#pragma omp simd
        for (int x = 0; x < width; x++)
            columns[x] = (uint16_t)vf_box_filter_combine(op, columns[x], row[x]);
    }
    for (int i = 1; i <= radius; i++) {
        columns[-i] = columns[0];
        columns[width - 1 + i] = columns[width - 1];
    }
    memcpy(totals, padded, (size_t)width * sizeof *totals);
    for (int i = 1; i <= 2 * radius; i++)
#pragma omp simd
        for (int x = 0; x < width; x++)
            totals[x] = (uint16_t)vf_box_filter_combine(op, totals[x], padded[x + i]);
    uint8_t *out = vf_byte_row(s->out, 0, y);
#pragma omp simd
    for (int x = 0; x < width; x++)
        out[x] = vf_box_filter_result(totals[x], share);
}

static void box_filter_band(const void *stage, vf_band band)
{
    const vf_box_filter *s = stage;
    for (int y = band.top; y < band.bottom; y++) {
        if (s->op == VF_MEAN)
            box_filter_row(s, VF_MEAN, y);
        else if (s->op == VF_LARGEST)
            box_filter_row(s, VF_LARGEST, y);
        else
            box_filter_row(s, VF_SMALLEST, y);
    }
}

/* This and the next do so little for a cell that it counts as less than a pixel. */
static void box_filter(vf_backend *be, const vf_box_filter *s)
{
    vf_cpu_bands(be, 1, (vf_size){ s->in.width / 4, s->in.height }, box_filter_band, s);
}

static void binarise_band(const void *stage, vf_band band)
{
    const vf_binarise s = *(const vf_binarise *)stage;
    for (int y = band.top; y < band.bottom; y++)
#pragma omp simd
        for (int x = 0; x < s.out.width; x++)
            vf_binarise_cell(&s, x, y);
}

static void binarise(vf_backend *be, const vf_binarise *s)
{
    vf_cpu_bands(be, 1, (vf_size){ s->out.width / 4, s->out.height }, binarise_band, s);
}

static void learn_band(const void *stage, vf_band band)
{
    const vf_learn s = *(const vf_learn *)stage;
    const vf_camera camera = *s.scene.camera;
    const vf_learning_rates rates = vf_learning_rates_of(&s, camera);
    for (int y = band.top; y < band.bottom; y++) {
        int mask[VF_MAX_SIDE], flickers[VF_MAX_SIDE], bits[VF_MAX_SIDE];
#pragma omp simd
        for (int x = 0; x < s.misfit.width; x++) {
            mask[x] = vf_byte_row(s.mask, 0, y)[x];
            flickers[x] = vf_byte_row(s.flicker, 0, y)[x];
        }
#pragma omp simd
        for (int x = 0; x < s.misfit.width; x++)
            bits[x] = vf_learn_from(&s, camera, rates, x, y, mask[x], flickers[x]);
#pragma omp simd
        for (int x = 0; x < s.misfit.width; x++)
            vf_put_cell(&s, x, y, bits[x]);
    }
}

static void learn(vf_backend *be, const vf_learn *s)
{
    vf_cpu_bands(be, 1, vf_size_of(s->misfit), learn_band, s);
}

const vf_motion_stages VF_FOR_ISA(vf_cpu_motion) = {
    downsample, VF_FOR_ISA(vf_cpu_motion_stabilise), classify, box_filter, binarise, learn
};
