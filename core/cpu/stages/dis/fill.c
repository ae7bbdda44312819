/* The stages that judge a grid's vectors and fill in the doubtful ones. */
#include "core/analyses/flow/dis/fit.h"
#include "core/cpu/stages/dis/parts.h"

static void check_band(const void *stage, vf_band band)
{
    const vf_dis_check s = *(const vf_dis_check *)stage;
    for (int j = band.top; j < band.bottom; j++)
        for (int i = 0; i < s.weight.width; i++)
            vf_dis_check_cell(&s, band.plane, i, j);
}

void VF_FOR_ISA(vf_cpu_dis_check)(vf_backend *be, const vf_dis_check *s)
{
    vf_cpu_bands(be, s->count, vf_cpu_dis_work(s->weight), check_band, s);
}

static void rows_band(const void *stage, vf_band band)
{
    const vf_dis_fit s = *(const vf_dis_fit *)stage;
    for (int j = band.top; j < band.bottom; j++) {
        vf_dis_moments rightward = { 0 }, leftward = { 0 };
        for (int i = 0; i < s.weight.width; i++)
            vf_dis_step_right(&s, band.plane, i, j, &rightward);
        for (int i = s.weight.width - 1; i >= 0; i--)
            vf_dis_step_left(&s, band.plane, i, j, &leftward);
    }
}

/* Columns go side by side, in strips that are whole cache lines wide. */
enum { STRIP = VF_ROW_ALIGN };

typedef struct {
    float of[VF_DIS_MOMENTS][STRIP];
} strip_moments;

VF_PIXEL void step_column(const vf_dis_fit *s, int field, int left, int lane, int j, bool down,
                          strip_moments *carried)
{
    vf_dis_moments m;
    VF_UNROLL
    for (int k = 0; k < VF_DIS_MOMENTS; k++)
        m.of[k] = carried->of[k][lane];
    if (down)
        vf_dis_step_down(s, field, left + lane, j, &m);
    else
        vf_dis_step_up(s, field, left + lane, j, &m);
    VF_UNROLL
    for (int k = 0; k < VF_DIS_MOMENTS; k++)
        carried->of[k][lane] = m.of[k];
}

/* The band's rows stand for strips. */
static void columns_band(const void *stage, vf_band band)
{
    const vf_dis_fit s = *(const vf_dis_fit *)stage;
    for (int left = band.top * STRIP; left < band.bottom * STRIP; left += STRIP) {
        const int lanes = vf_min(STRIP, s.weight.width - left);
        strip_moments downward = { 0 }, upward = { 0 };
        for (int j = 0; j < s.weight.height; j++) {
#pragma omp simd
            for (int lane = 0; lane < lanes; lane++)
                step_column(&s, band.plane, left, lane, j, true, &downward);
        }
        for (int j = s.weight.height - 1; j >= 0; j--) {
#pragma omp simd
            for (int lane = 0; lane < lanes; lane++)
                step_column(&s, band.plane, left, lane, j, false, &upward);
        }
    }
}

void VF_FOR_ISA(vf_cpu_dis_fit)(vf_backend *be, const vf_dis_fit *s)
{
    const vf_size strips = { s->weight.height * STRIP * VF_DIS_STRIDE,
                             vf_divide_up(s->weight.width, STRIP) };
    vf_cpu_bands(be, s->count, vf_cpu_dis_work(s->weight), rows_band, s);
    vf_cpu_bands(be, s->count, strips, columns_band, s);
}
