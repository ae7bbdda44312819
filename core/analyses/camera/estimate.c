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

static bool counts(const vf_pair_grid *g, int x, int y)
{
    return !g->mask || g->mask[y * g->first.width + x];
}

static vf_flow_sample sample_at(const vf_pair_grid *g, int x, int y)
{
    const float span = (float)g->span;
    const vf_vector w = g->flow[y * g->first.width + x];
    return (vf_flow_sample){ (((float)x + 0.5f) * span - (float)g->frame.width / 2) * g->aspect,
                             ((float)y + 0.5f) * span - (float)g->frame.height / 2,
                             { w.u * span * g->aspect, w.v * span },
                             1 };
}

static vf_vector gradient_at(vf_planes images, int plane, int x, int y)
{
    const float *row = vf_row(images, plane, y);
    return (vf_vector){ row[vf_min(x + 1, images.width - 1)] - row[vf_max(x - 1, 0)],
                        vf_row(images, plane, vf_min(y + 1, images.height - 1))[x] -
                            vf_row(images, plane, vf_max(y - 1, 0))[x] };
}

static float texture_at(const vf_pair_grid *g, int x, int y)
{
    const vf_vector gradient = gradient_at(g->first, g->plane, x, y);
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

/* Cells of a lattice, by their texture, and away from the edges of black bars. */
static int choose_cells(const vf_pair_grid *g, cell *cells)
{
    const vf_rect box = g->picture;
    int stride = 1, count = 0;
    float votes = 0;
    while (vf_divide_up(box.width, stride) * vf_divide_up(box.height, stride) > VF_MAX_FIT_SAMPLES)
        stride++;
    for (int y = box.y + 2; y < box.y + box.height - 2; y += stride)
        for (int x = box.x + 2; x < box.x + box.width - 2; x += stride) {
            const float texture = counts(g, x, y) ? texture_at(g, x, y) : 0;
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
        const vf_vector a = gradient_at(g->first, g->plane, from->x, from->y);
        const vf_vector b = gradient_at(g->second, g->plane, to.x, to.y);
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

static bool fit_camera(const vf_pair_grid *g, vf_similarity *camera)
{
    cell cells[VF_MAX_FIT_SAMPLES];
    vf_flow_sample samples[VF_MAX_FIT_SAMPLES];
    const int count = choose_cells(g, cells);
    if (count < LEAST_SAMPLES || !is_widespread(g, cells, count))
        return false;
    for (int i = 0; i < count; i++) {
        samples[i] = sample_at(g, cells[i].x, cells[i].y);
        samples[i].weight = vf_minf(texture_at(g, cells[i].x, cells[i].y), full_texture);
    }
    const vf_similarity fitted = vf_fit_similarity(samples, count);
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
    return fabsf(vf_row(g->first, g->plane, c.y)[c.x] - vf_sample(g->second, g->plane,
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

vf_pair_motion vf_estimate_motion(const vf_pair_grid *g, float *scratch)
{
    vf_similarity s = { 0 };
    vf_pair_motion motion = { .has_camera = fit_camera(g, &s) };
    const vf_rect box = g->picture;
    /* The cells leave out the frame's last odd pixels. */
    const float side =
        vf_minf((float)(g->frame.width - (g->first.width - box.width) * g->span) * g->aspect,
                (float)(g->frame.height - (g->first.height - box.height) * g->span));
    const float noise = vf_maxf(noise_pixels, noise_sides * side);
    double flow = 0, camera = 0, objects = 0, residual = 0;
    int count = 0, others = 0;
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
            flow += scratch[count++] =
                vf_minf(length_of(p.flow.u, p.flow.v), is_mistaken ? moved : INFINITY);
            camera += moved;
            if (agrees || is_mistaken)
                continue;
            others++;
            objects += error;
            residual += length_of(own.u / g->aspect, own.v);
        }
    if (!count)
        return motion;
    motion.camera =
        (vf_camera_numbers){ s.dx / g->aspect,           s.dy,
                             hypot(1.0 + s.a, s.b),      atan2(s.b, 1.0 + s.a) * 180 / M_PI,
                             1 - (double)others / count, residual / count };
    if (g->seconds <= 0)
        return motion;
    const double top5 = mean_of_longest(scratch, count) / side, total = (double)side * count;
    motion.sums =
        (vf_motion_sums){ g->seconds,     top5 < VF_STILL_SPEED * g->seconds ? g->seconds : 0,
                          flow / total,   top5,
                          camera / total, objects / total };
    return motion;
}
