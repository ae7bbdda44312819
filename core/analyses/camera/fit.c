#include "core/analyses/camera/fit.h"

enum { HYPOTHESES = 40, VOTERS = 160, REFINEMENTS = 5 };

/* Tukey's biweight ends at this many times the error that 30 % of the samples stay under. A mover
 * cannot raise that as it would the median. */
static const float cutoff_ratio = 4, least_cutoff = 0.02f;

float vf_select(float *values, int count, int rank)
{
    for (int low = 0, high = count - 1; low < high;) {
        const float pivot = values[rank];
        int i = low, j = high;
        while (i <= j) {
            while (i < high && values[i] < pivot)
                i++;
            while (j > low && values[j] > pivot)
                j--;
            if (i > j)
                break;
            const float swapped = values[i];
            values[i++] = values[j];
            values[j--] = swapped;
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
    return values[rank];
}

static float squared_error(vf_similarity s, const vf_flow_sample *p)
{
    const vf_vector w = vf_similarity_at(s, p->x, p->y);
    return (p->flow.u - w.u) * (p->flow.u - w.u) + (p->flow.v - w.v) * (p->flow.v - w.v);
}

/* The squared error that a share of some evenly spread samples stay under, or else the limit. */
static float error_quantile(vf_similarity s, const vf_flow_sample *samples, int count, int percent,
                            float limit)
{
    float errors[VOTERS] = { 0 };
    const int voters = vf_min(count, VOTERS);
    const int rank = voters * percent / 100;
    int under = 0;
    for (int i = 0; i < voters; i++) {
        errors[i] = squared_error(s, &samples[count < VOTERS ? i : i * count / VOTERS]);
        under += errors[i] < limit;
    }
    return under > rank ? vf_select(errors, voters, rank) : limit;
}

typedef struct {
    double weight, x, y, u, v, squares, dot, cross;
} moments;

static inline void add_sample(moments *m, const vf_flow_sample *p, double weight)
{
    const double x = p->x, y = p->y, u = p->flow.u, v = p->flow.v;
    m->weight += weight;
    m->x += weight * x;
    m->y += weight * y;
    m->u += weight * u;
    m->v += weight * v;
    m->squares += weight * (x * x + y * y);
    m->dot += weight * (x * u + y * v);
    m->cross += weight * (x * v - y * u);
}

/* Samples that all lie within a pixel give only a shift. */
static vf_similarity least_squares(const moments *m)
{
    const double x = m->x / m->weight, y = m->y / m->weight;
    const double u = m->u / m->weight, v = m->v / m->weight;
    const double spread = m->squares / m->weight - x * x - y * y;
    const double a = spread > 1 ? (m->dot / m->weight - x * u - y * v) / spread : 0;
    const double b = spread > 1 ? (m->cross / m->weight - x * v + y * u) / spread : 0;
    return (vf_similarity){ (float)(u - a * x + b * y), (float)(v - b * x - a * y), (float)a,
                            (float)b };
}

/* Least median of squares, over pairs of samples from a fixed low-discrepancy sequence. */
static vf_similarity best_hypothesis(const vf_flow_sample *samples, int count)
{
    vf_similarity best = { 0 };
    float least = INFINITY;
    for (uint32_t i = 1; i <= HYPOTHESES; i++) {
        moments m = { 0 };
        add_sample(&m, &samples[(uint64_t)(i * 3242174889U) * (uint64_t)count >> 32], 1);
        add_sample(&m, &samples[(uint64_t)(i * 2447445414U) * (uint64_t)count >> 32], 1);
        const vf_similarity s = least_squares(&m);
        const float median = error_quantile(s, samples, count, 50, least);
        best = median < least ? s : best;
        least = vf_minf(median, least);
    }
    return best;
}

vf_similarity vf_fit_similarity(const vf_flow_sample *samples, int count)
{
    vf_similarity s = best_hypothesis(samples, count);
    for (int round = 0; round < REFINEMENTS; round++) {
        const float cutoff =
            vf_maxf(cutoff_ratio * cutoff_ratio * error_quantile(s, samples, count, 30, INFINITY),
                    least_cutoff * least_cutoff);
        moments m = { 0 };
        for (const vf_flow_sample *p = samples; p < samples + count; p++) {
            const float closeness = 1 - squared_error(s, p) / cutoff;
            if (closeness > 0)
                add_sample(&m, p, p->weight * closeness * closeness);
        }
        s = least_squares(&m);
    }
    return s;
}
