#include "io/input/range/survey.h"

#include <float.h>
#include <libavutil/common.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The bulk and the body leave out one sample in so many, at each end. */
enum { GRID = 64, TAIL = 200, BODY_TAIL = 32 };

static const vf_range EMPTY = { INFINITY, -INFINITY };

static double span_of(vf_range range)
{
    return range.high - range.low;
}

static vf_range united(vf_range a, vf_range b)
{
    return (vf_range){ fmin(a.low, b.low), fmax(a.high, b.high) };
}

vf_range_survey vf_range_survey_start(void)
{
    return (vf_range_survey){ .extremes = EMPTY, .solid = EMPTY, .bulk = EMPTY, .body = EMPTY };
}

int vf_range_survey_frames(size_t pixels)
{
    return av_clip((int)((1U << 26) / FFMAX(pixels, 1)), 16, 1024);
}

/* Borders, masks, burnt-in text and "no data" are filled with 0, a negative number or the highest
 * value. Where such a value repeats, it says nothing of the picture. */
static bool could_be_fill(float value)
{
    return (value <= 0) | (value >= UINT16_MAX);
}

static void add_extremes(vf_range_survey *survey, const float *row, int width)
{
    float low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int x = 0; x < width; x++) {
        const bool finite = fabsf(row[x]) <= FLT_MAX;
        low = FFMIN(low, finite ? row[x] : INFINITY);
        high = FFMAX(high, finite ? row[x] : -INFINITY);
    }
    survey->extremes = united(survey->extremes, (vf_range){ low, high });
}

static void add_blocks(vf_range_survey *survey, const float *upper, const float *lower, int width)
{
    float low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int x = 1; x < width; x++) {
        const float a = upper[x - 1], b = upper[x], c = lower[x - 1], d = lower[x];
        const float least = FFMIN(FFMIN(a, b), FFMIN(c, d)), most = FFMAX(FFMAX(a, b), FFMAX(c, d));
        const bool is_fill = (least == most) & could_be_fill(least);
        const bool counts = (fabsf((a + b) + (c + d)) <= FLT_MAX) & !is_fill;
        low = FFMIN(low, counts ? most : INFINITY);
        high = FFMAX(high, counts ? least : -INFINITY);
    }
    survey->solid = united(survey->solid, (vf_range){ low, high });
}

static int compare_floats(const void *a, const void *b)
{
    const float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* Samples from up to GRID x GRID places, and how each differs from its neighbour. */
typedef struct {
    float values[GRID * GRID], differences[GRID * GRID];
    size_t count;
} grid;

static void add_to_grid(grid *g, const float *upper, const float *lower, int width)
{
    const int step = (width + GRID - 1) / GRID;
    for (int x = (step + 1) / 2; x < width; x += step) {
        const float value = lower[x], left = lower[x - 1];
        if (!isfinite(value - left) ||
            (could_be_fill(value) && (value == left || value == upper[x])))
            continue;
        g->values[g->count] = value;
        g->differences[g->count++] = fabsf(value - left);
    }
}

/* The grid's values are sorted. */
static vf_range without_tails(const grid *g, size_t tail)
{
    return (vf_range){ g->values[tail], g->values[g->count - 1 - tail] };
}

static void add_channel(vf_range_survey *survey, const AVFrame *frame, int channel)
{
    float rows[2][VF_MAX_SIDE];
    grid g;
    g.count = 0;
    const int step = (frame->height + GRID - 1) / GRID;
    for (int y = 0; y < frame->height; y++) {
        float *lower = rows[y % 2];
        const float *upper = rows[1 - y % 2];
        vf_read_sample_row(frame, channel, y, lower);
        add_extremes(survey, lower, frame->width);
        if (y)
            add_blocks(survey, upper, lower, frame->width);
        if (y && y % step == step / 2)
            add_to_grid(&g, upper, lower, frame->width);
    }
    if (!g.count)
        return;
    qsort(g.values, g.count, sizeof(float), compare_floats);
    qsort(g.differences, g.count, sizeof(float), compare_floats);
    survey->bulk = united(survey->bulk, without_tails(&g, g.count / TAIL));
    survey->body = united(survey->body, without_tails(&g, g.count / BODY_TAIL));
    survey->noise = fmaxf(survey->noise, g.differences[g.count / 2]);
}

void vf_range_survey_add(vf_range_survey *survey, const AVFrame *frame)
{
    if (!vf_has_open_range(frame))
        return;
    survey->frames++;
    survey->has_floats |= vf_has_float_samples(frame);
    for (int c = 0; c < vf_channel_count(frame); c++)
        add_channel(survey, frame, c);
}

/* An extreme counts unless it lies further from the picture's values than those from each other. */
static vf_range without_outliers(const vf_range_survey *survey)
{
    const vf_range all = survey->extremes, picture = united(survey->solid, survey->bulk);
    const double span = span_of(picture), margin = span / 16;
    if (!(span > 0))
        return all;
    return (vf_range){ all.low >= picture.low - span ? all.low : picture.low - margin,
                       all.high <= picture.high + span ? all.high : picture.high + margin };
}

/* The sun, a lamp or a glint must not leave the rest of the picture fewer than 16 grey levels.
 * Where the rest is only noise, as around fluorescent beads, the bright spots are the picture. Nor
 * is there anything to gain from levels far finer than the noise. */
static vf_range without_highlights(const vf_range_survey *survey, vf_range range)
{
    const vf_range body = survey->body;
    const double noise = survey->noise, span = span_of(body);
    if (!(noise > 0 && span > 12 * noise && span_of(range) > 16 * span))
        return range;
    const double reach = fmax(1.5 * span, 128 * noise);
    return (vf_range){ fmax(range.low, body.high - reach), fmin(range.high, body.low + reach) };
}

static vf_range data_range(const vf_range_survey *survey)
{
    return without_highlights(survey, without_outliers(survey));
}

/* With nothing but fill, as in a frame of black and white, later frames may tell otherwise. */
bool vf_range_survey_is_full(const vf_range_survey *survey)
{
    return !survey->has_floats && span_of(survey->bulk) > 0 &&
           span_of(data_range(survey)) > (UINT16_MAX + 1) / 2.0;
}

/* So that the range, as it is recorded and given back to --input-range, is the same number. */
static double to_digits(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.9g",
             (double)(float)av_clipd(value, -VF_MAX_SAMPLE, VF_MAX_SAMPLE));
    return strtod(text, NULL) + 0.0;
}

vf_range vf_range_survey_result(const vf_range_survey *survey, bool leave_room)
{
    const vf_range range = data_range(survey);
    const double span = span_of(range), room = leave_room ? span / 2 : 0;
    if (!survey->has_floats) {
        if (!(span > 0) || span > (UINT16_MAX + 1) / 2.0)
            return (vf_range){ 0 };
        return (vf_range){ fmax(floor(range.low - room), 0),
                           fmin(ceil(range.high + room), UINT16_MAX) };
    }
    if (range.low >= 0 && range.high <= 1 && (span > 0.5 || !(span > 0)))
        return (vf_range){ 0, 1 };
    const vf_range result = { to_digits(range.low - room), to_digits(range.high + room) };
    return vf_range_in_use(result) ? result : united(result, (vf_range){ 0, 1 });
}

bool vf_is_clipped(const AVFrame *frame, vf_range range)
{
    enum { ROWS = 8 };
    const double margin = span_of(range) / 4;
    const float low = (float)(range.low - margin), high = (float)(range.high + margin);
    float row[VF_MAX_SIDE];
    int outside = 0;
    for (int i = 0; i < ROWS; i++) {
        vf_read_sample_row(frame, vf_channel_count(frame) / 2,
                           frame->height * (2 * i + 1) / (2 * ROWS), row);
        for (int x = 1; x < frame->width; x++)
            outside +=
                (row[x] < low || row[x] > high) && !(could_be_fill(row[x]) && row[x] == row[x - 1]);
    }
    return 4 * outside > ROWS * frame->width;
}
