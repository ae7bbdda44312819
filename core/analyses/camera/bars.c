#include "core/analyses/camera/bars.h"

#include <string.h>

#include "core/frame/thumbnails.h"

/* How many pixels are brighter than black in each line, which is a row or a column. */
typedef struct {
    int *lit;
    int lines, length;
} profile;

/* Counts of lines, before and after the picture. */
typedef struct {
    int before, after;
} margins;

static int lit_within(profile p, int first, int end)
{
    int sum = 0;
    for (int i = first; i < end; i++)
        sum += p.lit[i];
    return sum;
}

static bool is_full(profile p, int line)
{
    return 10 * p.lit[vf_clamp(line, 0, p.lines - 1)] >= 9 * p.length;
}

/* Black lines part the picture from a logo or subtitles, which have far less light. */
static margins black_margins(profile p)
{
    const int total = lit_within(p, 0, p.lines);
    margins all = { p.lines, p.lines };
    for (int first = 0, end; first < p.lines; first = end + 1) {
        for (end = first; end < p.lines && p.lit[end];)
            end++;
        const margins run = { first, p.lines - end };
        if (4 * (end - first) > p.lines && 5 * lit_within(p, first, end) > 4 * total)
            return run;
        if (end > first)
            all = (margins){ vf_min(all.before, first), run.after };
    }
    return all;
}

/* A bar has a straight edge or an equal bar opposite, which tells it from the dark side of a scene.
 * Subtitles that cross the edge of one of two bars leave most of it black. */
static margins bars_in(profile p, margins black)
{
    const bool straight_before = is_full(p, black.before + 1);
    const bool straight_after = is_full(p, p.lines - black.after - 2);
    const int both = vf_min(black.before, black.after), widest = vf_max(black.before, black.after);
    const bool is_before = black.before > black.after;
    const int opposite = is_before ? p.lines - widest : 0;
    if ((is_before ? straight_before : straight_after) && 2 * widest < p.lines &&
        2 * lit_within(p, opposite, opposite + widest) < widest * p.length &&
        !(straight_before && straight_after))
        return (margins){ widest, widest };
    return (margins){ straight_before ? black.before : both, straight_after ? black.after : both };
}

/* Any bar reaches a corner, and a dark scene is seldom as dark all over. */
static float black_level(vf_planes image)
{
    const float noise = 4, *top = vf_row(image, 0, 0), *bottom = vf_row(image, 0, image.height - 1);
    const int right = image.width - 1;
    return vf_minf(vf_minf(vf_minf(top[0], top[right]), vf_minf(bottom[0], bottom[right])) + noise,
                   VF_BLACK_LEVEL);
}

static void count_columns(vf_planes image, float black, margins skipped, profile columns)
{
    memset(columns.lit, 0, (size_t)columns.lines * sizeof *columns.lit);
    for (int y = skipped.before; y < image.height - skipped.after; y++) {
        const float *row = vf_row(image, 0, y);
#pragma omp simd
        for (int x = 0; x < image.width; x++)
            columns.lit[x] += row[x] > black;
    }
}

vf_rect vf_between_bars(vf_planes image, int *scratch)
{
    const float black = black_level(image);
    const profile rows = { scratch, image.height, image.width };
    const profile columns = { scratch + image.height, image.width, image.height };
    for (int y = 0; y < image.height; y++) {
        const float *row = vf_row(image, 0, y);
        int lit = 0;
#pragma omp simd reduction(+ : lit)
        for (int x = 0; x < image.width; x++)
            lit += row[x] > black;
        scratch[y] = lit;
    }
    const margins black_rows = black_margins(rows);
    count_columns(image, black, black_rows, columns);
    const margins black_columns = black_margins(columns);
    const int height = vf_max(image.height - black_rows.before - black_rows.after, 0);
    const int width = image.width - black_columns.before - black_columns.after;
    if (16 * width * height < image.width * image.height)
        return (vf_rect){ 0 };
    const margins x = bars_in(columns, black_columns), y = bars_in(rows, black_rows);
    return (vf_rect){ x.before, y.before, image.width - x.before - x.after,
                      image.height - y.before - y.after };
}
