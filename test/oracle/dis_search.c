/* The stages that match patches. */
#include "test/oracle/dis.h"
#include "test/oracle/dis_maths.h"

enum { SIDE = 8, PIXELS = SIDE * SIDE, STEPS = 6, OFFERS = 8 };

/* Floats cannot be trusted to order two costs, or two lengths in pixels, that are this close. */
static const double close_costs = 2e-5, close_lengths = 2e-4;

typedef struct {
    double mean, n, normal[PIXELS];
} window;

typedef struct {
    oracle_image second;
    int i, j;
    window t;
    vector g[PIXELS];
    matrix h;
    bool unsure;
} patch;

typedef struct {
    vector w;
    double cost;
} match;

static int place(int cell, int offset)
{
    return 4 * cell - 2 + offset;
}

static window window_at(oracle_image image, int i, int j, vector w)
{
    window out = { 0 };
    double values[PIXELS], squares = 0;
    for (int k = 0; k < PIXELS; k++) {
        values[k] = moved_pixel(image, place(i, k % SIDE), place(j, k / SIDE), w);
        out.mean += values[k] / PIXELS;
    }
    for (int k = 0; k < PIXELS; k++)
        squares += pow(values[k] - out.mean, 2);
    out.n = 1 / sqrt(squares + 16);
    for (int k = 0; k < PIXELS; k++)
        out.normal[k] = out.n * (values[k] - out.mean);
    return out;
}

static patch patch_at(oracle_pair pair, int i, int j)
{
    patch p = { .second = pair.second, .i = i, .j = j };
    p.t = window_at(pair.first, i, j, (vector){ 0, 0 });
    vector mean = { 0, 0 };
    for (int k = 0; k < PIXELS; k++) {
        p.g[k] = gradient(pair.first, place(i, k % SIDE), place(j, k / SIDE));
        mean = add(mean, 1.0 / PIXELS, p.g[k]);
    }
    for (int k = 0; k < PIXELS; k++) {
        p.g[k] = scaled(p.t.n, add(p.g[k], -1, mean));
        p.h = add_outer(p.h, 1, p.g[k]);
    }
    return p;
}

/* Every decision that rounding could turn is taken here. */
static bool is_less(patch *p, double a, double b, double close)
{
    p->unsure |= fabs(a - b) < close;
    return a < b;
}

static bool is_outside(patch *p, vector w)
{
    return is_less(p, patch_depth(p->second.size, p->i, p->j, w), 0, close_lengths);
}

static match match_at(patch *p, vector w)
{
    if (is_outside(p, w))
        return (match){ w, 0.25 };
    const window moved = window_at(p->second, p->i, p->j, w);
    double cost = 0;
    for (int k = 0; k < PIXELS; k++)
        cost += pow(moved.normal[k] - p->t.normal[k], 2);
    return (match){ w, cost };
}

typedef struct {
    match best;
    double runner_up; /* the next higher cost: those outside the image tie exactly */
} contest;

static const contest no_entries = { { { 0, 0 }, INFINITY }, INFINITY };

static void enter(patch *p, contest *c, vector w)
{
    const match entry = match_at(p, w);
    if (entry.cost < c->best.cost)
        *c = (contest){ entry, c->best.cost };
    else if (entry.cost > c->best.cost || !is_outside(p, w))
        c->runner_up = fmin(c->runner_up, entry.cost);
}

static bool replaces(patch *p, contest c, match own)
{
    if (!is_less(p, c.best.cost, own.cost - 0.001, close_costs))
        return false;
    p->unsure |= c.runner_up - c.best.cost < close_costs;
    return true;
}

static vector step_from(const patch *p, vector w)
{
    const window moved = window_at(p->second, p->i, p->j, w);
    vector sum = { 0, 0 };
    for (int k = 0; k < PIXELS; k++)
        sum = add(sum, moved.normal[k] - p->t.normal[k], p->g[k]);
    return solve(p->h, 0.002, sum);
}

static match aligned(patch *p, match own)
{
    for (int steps = 0; steps < STEPS && !is_outside(p, own.w); steps++) {
        const vector step = step_from(p, own.w), c = add(own.w, -1, step);
        if (is_outside(p, c) || is_less(p, hypot(step.u, step.v), 0.05, close_lengths))
            break;
        const match next = match_at(p, c);
        if (!is_less(p, next.cost, (1 - 0.4 * still(own.w)) * own.cost, close_costs))
            break;
        own = next;
    }
    return own;
}

static vf_size grid_of(oracle_image image)
{
    return (vf_size){ (image.size.width + 3) / 4, (image.size.height + 3) / 4 };
}

static oracle_dis_matches new_matches(vf_size grid)
{
    return (oracle_dis_matches){ oracle_new_flow(grid), oracle_new_image(grid),
                                 oracle_new_image(grid) };
}

static void set_match(oracle_dis_matches out, const patch *p, match found)
{
    set_vector(out.flow, p->i, p->j, found.w);
    AT(out.cost, p->i, p->j) = found.cost;
    AT(out.unsure, p->i, p->j) = p->unsure;
}

oracle_dis_looks oracle_dis_look(oracle_image first)
{
    const vf_size grid = grid_of(first);
    const oracle_dis_looks out = { oracle_new_image(grid), oracle_new_image(grid),
                                   oracle_new_image(grid) };
    EACH_PIXEL (grid, i, j) {
        const patch p = patch_at((oracle_pair){ first, first }, i, j);
        AT(out.brightness, i, j) = p.t.mean;
        for (int k = 0; k < PIXELS; k++)
            AT(out.contrast, i, j) += pow(p.t.normal[k], 2);
        AT(out.texture, i, j) = determinant(p.h) / (p.h.uu + p.h.vv + 1e-9);
    }
    return out;
}

oracle_dis_differences oracle_dis_differ(oracle_pair pair)
{
    const vf_size grid = grid_of(pair.first);
    const oracle_dis_differences out = { oracle_new_image(grid), oracle_new_image(grid),
                                         oracle_new_flow(grid) };
    EACH_PIXEL (grid, i, j) {
        const patch p = patch_at(pair, i, j);
        const window w = window_at(pair.second, i, j, (vector){ 0, 0 });
        vector sum = { 0, 0 };
        for (int k = 0; k < PIXELS; k++) {
            const double d = w.normal[k] / w.n - p.t.normal[k] / p.t.n;
            AT(out.squares, i, j) += d * d;
            sum = add(sum, p.t.n * d, p.g[k]);
        }
        AT(out.mean, i, j) = w.mean - p.t.mean;
        set_vector(out.step, i, j, scaled(-0.9, solve(p.h, 0.002, sum)));
    }
    return out;
}

oracle_dis_matches oracle_dis_seed(oracle_pair pair, oracle_flow coarse, int reach)
{
    const oracle_dis_matches out = new_matches(grid_of(pair.first));
    EACH_PIXEL (out.cost.size, i, j) {
        patch p = patch_at(pair, i, j);
        const match prior = match_at(&p, prior_of(coarse, i, j));
        contest c = no_entries;
        for (int b = -reach; b <= reach; b++)
            for (int a = -reach; a <= reach; a++)
                enter(&p, &c, add(prior.w, 2, (vector){ a, b }));
        set_match(out, &p, aligned(&p, replaces(&p, c, prior) ? c.best : prior));
    }
    return out;
}

static contest try_offers(patch *p, oracle_flow in, int distance)
{
    static const int ways[][2] = { { -1, 0 }, { 1, 0 }, { 0, -1 }, { 0, 1 } };
    vector seen[1 + OFFERS] = { vector_at(in, p->i, p->j) };
    contest c = no_entries;
    for (int k = 0; k < OFFERS; k++) {
        const int di = distance * ways[k / 2][0], dj = distance * ways[k / 2][1];
        const vector a = vector_at(in, p->i + di, p->j + dj);
        const vector b = vector_at(in, p->i + 2 * di, p->j + 2 * dj);
        const vector offer = seen[1 + k] = k % 2 ? add(scaled(2, a), -1, b) : a;
        double nearest = INFINITY;
        for (int earlier = 0; earlier <= k; earlier++)
            nearest =
                fmin(nearest, fabs(offer.u - seen[earlier].u) + fabs(offer.v - seen[earlier].v));
        if (is_less(p, 0.5, nearest, close_lengths))
            enter(p, &c, offer);
    }
    return c;
}

oracle_dis_matches oracle_dis_spread(oracle_pair pair, oracle_dis_matches in, int distance,
                                     double good)
{
    const oracle_dis_matches out = new_matches(grid_of(pair.first));
    EACH_PIXEL (out.cost.size, i, j) {
        patch p = patch_at(pair, i, j);
        const match own = { vector_at(in.flow, i, j), AT(in.cost, i, j) };
        const contest c = own.cost < good ? no_entries : try_offers(&p, in.flow, distance);
        set_match(out, &p, replaces(&p, c, own) ? aligned(&p, c.best) : own);
    }
    return out;
}
