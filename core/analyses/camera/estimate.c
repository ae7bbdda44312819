#include "core/analyses/camera/estimate.h"

#include "core/analyses/camera/fit.h"
#include "core/frame/geometry.h"

enum { LEAST_SAMPLES = 12 };

/* Gradients, in grey levels over two cells. Flow is a guess under the first, has a full vote from
 * the second, and full weight from the third. */
static const float least_texture = 2, voting_texture = 5, full_texture = 40;
/* In grey levels: less is noise. */
static const float least_difference = 2;
/* How well the gradients of the frames must correlate once the camera's motion is undone. */
static const double least_correlation = 0.2;
/* A vector follows the camera within this many pixels or short sides, plus a share of its motion.
 */
static const float noise_pixels = 0.25f, noise_sides = 0.001f, noise_share = 0.1f;
/* A fit is in doubt if this share of the picture does not follow it. Its rival may leave at most so
 * many times as much, or a little more if it is far slower, since cameras mostly rest. */
static const double doubtful_outliers = 0.25, rival_outliers = 0.9, slow_rival_outliers = 1.2;

static bool counts(const vf_pair_grid *g, int x, int y)
{
    return !g->mask || g->mask[y * g->first.width + x];
}

static inline vf_flow_sample sample_at(const vf_pair_grid *g, int x, int y)
{
    const float span = (float)g->span;
    const vf_vector w = g->flow[y * g->first.width + x];
    return (vf_flow_sample){ (((float)x + 0.5f) * span - (float)g->frame.width / 2) * g->aspect,
                             ((float)y + 0.5f) * span - (float)g->frame.height / 2,
                             { w.u * span * g->aspect, w.v * span },
                             1 };
}

static inline vf_vector gradient_at(vf_planes images, int x, int y)
{
    const float *row = vf_row(images, 0, y);
    return (vf_vector){ row[vf_min(x + 1, images.width - 1)] - row[vf_max(x - 1, 0)],
                        vf_row(images, 0, vf_min(y + 1, images.height - 1))[x] -
                            vf_row(images, 0, vf_max(y - 1, 0))[x] };
}

static float texture_at(const vf_pair_grid *g, int x, int y)
{
    const vf_vector gradient = gradient_at(g->first, x, y);
    return fabsf(gradient.u) + fabsf(gradient.v);
}

typedef struct {
    int x, y;
} cell;

/* Where the camera takes a cell. Returns whether that is within the picture. */
static bool move_cell(const vf_pair_grid *g, vf_vector by, cell *c)
{
    const vf_rect box = g->picture;
    const float x = (float)(c->x - box.x) + 0.5f + by.u / (g->aspect * (float)g->span);
    const float y = (float)(c->y - box.y) + 0.5f + by.v / (float)g->span;
    if (!(x >= 0 && x < (float)box.width && y >= 0 && y < (float)box.height))
        return false;
    *c = (cell){ box.x + (int)x, box.y + (int)y };
    return true;
}

/* Cells of a lattice, away from the edges of black bars. */
static int choose_cells(const vf_pair_grid *g, bool by_texture, cell *cells)
{
    const vf_rect box = g->picture;
    int stride = 1, count = 0;
    float votes = 0;
    while (vf_divide_up(box.width, stride) * vf_divide_up(box.height, stride) > VF_MAX_FIT_SAMPLES)
        stride++;
    for (int y = box.y + 2; y < box.y + box.height - 2; y += stride)
        for (int x = box.x + 2; x < box.x + box.width - 2; x += stride) {
            const float texture = !counts(g, x, y) ? 0
                                  : by_texture     ? texture_at(g, x, y)
                                                   : voting_texture;
            votes += texture < least_texture ? 0 : vf_minf(texture / voting_texture, 1);
            if (votes >= (float)(count + 1))
                cells[count++] = (cell){ x, y };
        }
    return count;
}

/* Each cell has one vote, so that the outline of a mover does not outweigh a soft background. */
static bool frames_agree(const vf_pair_grid *g, vf_similarity camera, const cell *cells, int count)
{
    double cosines = 0;
    for (const cell *from = cells; from < cells + count; from++) {
        const vf_flow_sample p = sample_at(g, from->x, from->y);
        cell to = *from;
        if (!move_cell(g, vf_similarity_at(camera, p.x, p.y), &to))
            continue;
        const vf_vector a = gradient_at(g->first, from->x, from->y);
        const vf_vector b = gradient_at(g->second, to.x, to.y);
        const float lengths = sqrtf((a.u * a.u + a.v * a.v) * (b.u * b.u + b.v * b.v));
        cosines += lengths > 0 ? (a.u * b.u + a.v * b.v) / lengths : 0;
    }
    return cosines > least_correlation * count;
}

/* One small thing on a plain ground is taken to move by itself. */
static bool is_widespread(const vf_pair_grid *g, const cell *cells, int count)
{
    vf_rect box = { 0 };
    for (int i = 0; i < count; i++)
        box = vf_box_around(box, (vf_rect){ cells[i].x, cells[i].y, 1, 1 });
    return 2 * box.width > g->picture.width || 2 * box.height > g->picture.height;
}

static vf_similarity fit_cells(const vf_pair_grid *g, const cell *cells, int count)
{
    vf_flow_sample samples[VF_MAX_FIT_SAMPLES];
    for (int i = 0; i < count; i++) {
        samples[i] = sample_at(g, cells[i].x, cells[i].y);
        samples[i].weight =
            vf_clampf(texture_at(g, cells[i].x, cells[i].y), least_texture, full_texture);
    }
    return vf_fit_similarity(samples, count);
}

static bool fit_camera(const vf_pair_grid *g, vf_similarity *camera)
{
    cell cells[VF_MAX_FIT_SAMPLES];
    const int count = choose_cells(g, true, cells);
    if (count < LEAST_SAMPLES || !is_widespread(g, cells, count))
        return false;
    const vf_similarity fitted = fit_cells(g, cells, count);
    if (!frames_agree(g, fitted, cells, count))
        return false;
    *camera = fitted;
    return true;
}

/* How much a cell differs from the place that a motion takes it to. */
static float difference_along(const vf_pair_grid *g, cell c, vf_vector by)
{
    const float x = (float)c.x + by.u / (g->aspect * (float)g->span);
    const float y = (float)c.y + by.v / (float)g->span;
    return fabsf(vf_row(g->first, 0, c.y)[c.x] - vf_sample(g->second, 0,
                                                           vf_taps_at(x, g->second.width),
                                                           vf_taps_at(y, g->second.height)));
}

/* Flow spreads from a mover over the background, and the further the smaller the frame is. It also
 * rests where a pan has no texture. So the frames decide whether a cell moves by itself. */
static bool could_follow(const vf_pair_grid *g, cell c, vf_vector camera, vf_vector flow)
{
    cell moved = c;
    if (!move_cell(g, camera, &moved))
        return true;
    const float difference = difference_along(g, c, camera);
    return difference < least_difference || difference < difference_along(g, c, flow);
}

static float length_of(float u, float v)
{
    return sqrtf(u * u + v * v);
}

static double mean_of_longest(float *lengths, int count)
{
    const int first = count - vf_divide_up(count, 20);
    vf_select(lengths, count, first);
    double sum = 0;
    for (int i = first; i < count; i++)
        sum += lengths[i];
    return sum / (count - first);
}

/* The cells leave out the frame's last odd pixels. */
static float short_side_of(const vf_pair_grid *g)
{
    const vf_rect box = g->picture;
    return vf_minf((float)(g->frame.width - (g->first.width - box.width) * g->span) * g->aspect,
                   (float)(g->frame.height - (g->first.height - box.height) * g->span));
}

/* Sums of lengths over the picture's cells, given the camera's motion. */
typedef struct {
    double flow, camera, objects, residual;
    int cells, others; /* the second, of those that do not follow the camera */
} tally;

/* Leaves the length of each cell's flow in the scratch. */
static tally tally_for(const vf_pair_grid *g, vf_similarity s, float *scratch)
{
    const vf_rect box = g->picture;
    const float noise = vf_maxf(noise_pixels, noise_sides * short_side_of(g));
    tally t = { 0 };
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++) {
            if (!counts(g, x, y))
                continue;
            const vf_flow_sample p = sample_at(g, x, y);
            const vf_vector by = vf_similarity_at(s, p.x, p.y);
            const vf_vector own = { p.flow.u - by.u, p.flow.v - by.v };
            const float moved = length_of(by.u, by.v), error = length_of(own.u, own.v);
            const bool agrees = error <= noise + noise_share * moved;
            const bool is_mistaken = !agrees && could_follow(g, (cell){ x, y }, by, p.flow);
            t.flow += scratch[t.cells++] =
                vf_minf(length_of(p.flow.u, p.flow.v), is_mistaken ? moved : INFINITY);
            t.camera += moved;
            if (agrees || is_mistaken)
                continue;
            t.others++;
            t.objects += error;
            t.residual += length_of(own.u / g->aspect, own.v);
        }
    return t;
}

/* Cars on a plain road have most of its texture. So if much of the picture does not follow the fit
 * to that, a fit to all of it may take its place. */
static tally refit_by_area(const vf_pair_grid *g, vf_similarity *camera, tally by_texture,
                           float *scratch)
{
    cell cells[VF_MAX_FIT_SAMPLES];
    const int count = choose_cells(g, false, cells);
    const vf_similarity rival = fit_cells(g, cells, count);
    const tally by_area = tally_for(g, rival, scratch);
    const bool is_slow = 2 * by_area.camera < by_texture.camera;
    if (by_area.others > (is_slow ? slow_rival_outliers : rival_outliers) * by_texture.others)
        return tally_for(g, *camera, scratch);
    *camera = rival;
    return by_area;
}

vf_pair_motion vf_estimate_motion(const vf_pair_grid *g, float *scratch)
{
    vf_similarity s = { 0 };
    vf_pair_motion motion = { .has_camera = fit_camera(g, &s) };
    tally t = tally_for(g, s, scratch);
    if (!t.cells)
        return motion;
    if (motion.has_camera && t.others > doubtful_outliers * t.cells)
        t = refit_by_area(g, &s, t, scratch);
    motion.camera = (vf_camera_numbers){ s.dx / g->aspect,
                                         s.dy,
                                         hypot(1.0 + s.a, s.b),
                                         atan2(s.b, 1.0 + s.a) * 180 / M_PI,
                                         1 - (double)t.others / t.cells,
                                         t.residual / t.cells };
    if (g->seconds <= 0)
        return motion;
    const double side = short_side_of(g), total = side * t.cells;
    const double top5 = mean_of_longest(scratch, t.cells) / side;
    motion.sums =
        (vf_motion_sums){ g->seconds,       top5 < VF_STILL_SPEED * g->seconds ? g->seconds : 0,
                          t.flow / total,   top5,
                          t.camera / total, t.objects / total };
    return motion;
}
