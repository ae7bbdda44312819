/* The stages that see only grids. */
#include "test/oracle/dis.h"
#include "test/oracle/dis_maths.h"

static double sat(double a)
{
    return oracle_limit(a, 0, 1);
}

static double length(vector w)
{
    return hypot(w.u, w.v);
}

static vector limit(vector w, double most)
{
    return length(w) > most ? scaled(most / length(w), w) : w;
}

/* The inputs of one cell. */
typedef struct {
    vector w, step;
    double cost, contrast, texture, squares, mean, nn; /* the last is n(T)^2 */
} cell;

static cell cell_at(oracle_dis_searched in, int i, int j)
{
    const double contrast = fmax(pixel(in.looks.contrast, i, j), 0);
    return (
        cell){ vector_at(in.matches.flow, i, j),       vector_at(in.differences.step, i, j),
               pixel(in.matches.cost, i, j),           contrast,
               fmax(pixel(in.looks.texture, i, j), 0), fmax(pixel(in.differences.squares, i, j), 0),
               pixel(in.differences.mean, i, j),       fmax(1 - contrast, 1e-6) / 16 };
}

static double shift_of(cell c, double exposure)
{
    return fmin(fabs(c.mean), fabs(c.mean - exposure));
}

static double landmark(cell c)
{
    return sat(2 - 8 * dot(c.w, c.w)) * sat(1 - c.squares * c.nn / (c.texture + 1e-6));
}

static vector direction(cell c)
{
    return limit(scaled(1 / 0.15, c.step), 1);
}

oracle_dis_statistics oracle_dis_estimate(oracle_dis_searched in, oracle_dis_statistics coarse)
{
    const vf_size grid = in.matches.cost.size;
    const int k = (int)ceil(sqrt((double)vf_area(grid) / 1024));
    double samples = 0, weights = 1e-9, noise = 0, flicker = 0, exposure = 0, moving = 0;
    double landmarks = 0, agreement = 0, scatter = 0, partners = 0, votes = 0, brightness = 0;
    EACH_PIXEL (grid, i, j) {
        if (i % k || j % k)
            continue;
        const cell c = cell_at(in, i, j), partner = cell_at(in, i + 3, j + 3);
        const double r = oracle_limit(c.cost / c.nn, 0, c.squares), weight = c.contrast * c.nn;
        const double gap = length(add(c.w, -1, partner.w));
        const double m = sat(4 * (0.45 - (r + 6) / (fmin(c.squares, 2 * c.contrast / c.nn) + 6))) *
                         sat(fmax(2 - gap * gap / 2, c.squares / 1000 - 1));
        const bool partnered = depth_at(grid, i + 3, j + 3) >= 0;
        const double l = partnered ? landmark(c) * landmark(partner) : 0;
        const double a = l * dot(c.step, partner.step);
        samples++;
        weights += weight;
        noise += weight * (1 - m) * fmin(1.5 * r, c.squares);
        flicker += weight * (1 - m) * 64 * pow(fmin(shift_of(c, coarse.exposure), 2), 2);
        exposure += weight * c.mean;
        moving += m;
        landmarks += l;
        agreement += a;
        scatter += a * a;
        partners += partnered;
        votes += partnered * dot(direction(c), direction(partner));
        brightness += AT(in.looks.brightness, i, j);
    }
    const double speed = sqrt(fmax(agreement - 3 * sqrt(scatter), 0) / (landmarks + 1e-9));
    const double fast = sat(10 * (moving / samples - 0.25 - 2 / sqrt(samples)));
    const double slow = sat(landmarks / (0.1 * samples) - 1) * sat(speed / 0.11 - 1);
    const double faint = sat(10 * ((votes - 2 * sqrt(partners)) / (partners + 1e-9) - 0.2));
    return (oracle_dis_statistics){ noise / weights,
                                    flicker / weights,
                                    exposure / weights,
                                    speed * sat(landmarks / (0.02 * samples) - 1),
                                    fmax(coarse.panning, fmax(fast, fmax(slow, faint))),
                                    fmin(brightness / (2 * samples) - 8, 24) };
}

static double change_of(cell c, double brightness, oracle_dis_statistics pair)
{
    const double tolerance = 2.5 * pair.noise + 3 * pair.flicker * (1 - pair.panning) + 8;
    const double strictness = pair.panning * sat((brightness - pair.black) / 8);
    return (c.squares + 64 * pow(shift_of(c, pair.exposure), 2)) /
           (tolerance + strictness * (1 - tolerance));
}

static double beyond(int position, int count)
{
    return position == 0 || position == count - 1 ? count / 16.0 : 0;
}

oracle_dis_checked oracle_dis_check(vf_size image, oracle_dis_searched in, oracle_flow reverse,
                                    oracle_flow coarse, oracle_dis_statistics pair)
{
    const vf_size grid = in.matches.cost.size;
    const double rim = fmin(fmin(image.width, image.height) / 16, 8);
    const oracle_dis_checked out = { oracle_new_flow(grid), oracle_new_image(grid),
                                     oracle_new_image(grid), oracle_new_image(grid),
                                     oracle_new_image(grid) };
    EACH_PIXEL (grid, i, j) {
        const cell c = cell_at(in, i, j);
        const vector w = c.w, p = prior_of(coarse, i, j);
        const vector miss = add(w, 1, vector_between(reverse, i + w.u / 4, j + w.v / 4));
        const double faint = (0.7 * pair.noise + 3) * c.nn;
        const double grain = fmin(1.5 * c.cost + faint * still(p), faint / (1 + dot(p, p)));
        const double firm = fmax(c.texture - grain, 0);
        const double product = pow(sat(1 - dot(miss, miss) / (0.25 + 0.002 * dot(w, w))), 2) *
                               sat(2 - c.cost / (0.15 * c.contrast + 1e-6)) *
                               pow(sat((patch_depth(image, i, j, w) + 0.5) / rim), 2) * firm /
                               (firm + 0.1);
        const double trust = fmax(product - 0.02, 0), weight = trust + 1e-6;
        const vector drifted = add(w, 1, limit(add(c.step, -1, w), 3 * pair.drift * still(w)));
        const vector flow = add(scaled(trust / weight, drifted), 1e-6 / weight, p);
        set_vector(out.flow, i, j, flow);
        AT(out.weight, i, j) = weight;
        AT(out.change, i, j) = change_of(c, AT(in.looks.brightness, i, j), pair);
        AT(out.area, i, j) =
            sat(2 - AT(out.change, i, j)) *
            (0.2 + 0.8 * still(flow) + beyond(i, grid.width) + beyond(j, grid.height));
        AT(out.unsure, i, j) = fabs(product - 0.02) < 5e-4;
    }
    return out;
}

/* Sums by the counts at one cell, with d = q - p. */
typedef struct {
    double count;
    vector d, in, du, dv; /* the last two are d times u and d times v */
    matrix dd;
} sums;

typedef struct {
    oracle_flow in;
    oracle_image weight, brightness;
    int x, y; /* p */
    sums sum;
} fitting;

/* A path this weak adds nothing that a float could hold, even next to the least of weights. */
static const double faded = 1e-14;

/* 0 beyond the grid. */
static double link_from(oracle_image brightness, int x, int y, int dx, int dy)
{
    if (depth_at(brightness.size, x + dx, y + dy) < 0)
        return 0;
    const double d = (AT(brightness, x + dx, y + dy) - AT(brightness, x, y)) / 5;
    return 0.8 / (1 + d * d);
}

static void count_cell(fitting *f, int x, int y, double links)
{
    const double count = links * AT(f->weight, x, y);
    const vector d = { x - f->x, y - f->y }, in = { AT(f->in.u, x, y), AT(f->in.v, x, y) };
    const sums s = f->sum;
    f->sum = (sums){ s.count + count,
                     add(s.d, count, d),
                     add(s.in, count, in),
                     add(s.du, count * in.u, d),
                     add(s.dv, count * in.v, d),
                     add_outer(s.dd, count, d) };
}

static void count_row(fitting *f, int y, double column_links)
{
    count_cell(f, f->x, y, column_links);
    for (int way = -1; way <= 1; way += 2) {
        double links = column_links;
        for (int x = f->x; (links *= link_from(f->brightness, x, y, way, 0)) > faded; x += way)
            count_cell(f, x + way, y, links);
    }
}

static void count_grid(fitting *f)
{
    count_row(f, f->y, 1);
    for (int way = -1; way <= 1; way += 2) {
        double links = 1;
        for (int y = f->y; (links *= link_from(f->brightness, f->x, y, 0, way)) > faded; y += way)
            count_row(f, y + way, links);
    }
}

/* The a of one component, from the sums of it and of d times it. */
static double intercept(sums s, double values, vector products)
{
    const vector centre = scaled(1 / s.count, s.d);
    const double mean = values / s.count;
    const matrix squares = { s.dd.uu / s.count, s.dd.uv / s.count, s.dd.vv / s.count };
    const vector slope = solve(add_outer(squares, -1, centre), 0.05,
                               add(scaled(1 / s.count, products), -mean, centre));
    return mean - dot(slope, centre);
}

/* The areas that reach cell (x, y) from one side, along a row or a column. */
static double areas_from(oracle_image areas, oracle_image change, oracle_image brightness, int x,
                         int y, int dx, int dy)
{
    double sum = 0, links = 1;
    while ((links *= link_from(brightness, x, y, dx, dy)) > faded) {
        x += dx;
        y += dy;
        links *= 0.25 + sat(2 - AT(change, x, y));
        sum += links * AT(areas, x, y);
    }
    return sum;
}

static oracle_image summed_areas(oracle_image areas, oracle_image change, oracle_image brightness,
                                 int dx, int dy)
{
    const oracle_image out = oracle_new_image(areas.size);
    EACH_PIXEL (areas.size, x, y)
        AT(out, x, y) = AT(areas, x, y) + areas_from(areas, change, brightness, x, y, dx, dy) +
                        areas_from(areas, change, brightness, x, y, -dx, -dy);
    return out;
}

oracle_dis_filled oracle_dis_fit(oracle_dis_checked in, oracle_image brightness,
                                 oracle_dis_statistics pair)
{
    const vf_size grid = brightness.size;
    const oracle_dis_filled out = { oracle_new_flow(grid), oracle_new_image(grid),
                                    oracle_new_image(grid) };
    const oracle_image of_rows = summed_areas(in.area, in.change, brightness, 1, 0);
    const oracle_image areas = summed_areas(of_rows, in.change, brightness, 0, 1);
    EACH_PIXEL (grid, x, y) {
        fitting f = {
            .in = in.flow, .weight = in.weight, .brightness = brightness, .x = x, .y = y
        };
        count_grid(&f);
        const vector a = { intercept(f.sum, f.sum.in.u, f.sum.du),
                           intercept(f.sum, f.sum.in.v, f.sum.dv) };
        const vector m = scaled(1 / f.sum.count, f.sum.in);
        const vector b = dot(a, m) < 0 ? add(a, -dot(a, m) / dot(m, m), m) : a;
        const double rest = sat(AT(areas, x, y) / (0.015 * (double)vf_area(grid)) - 1);
        const double change = AT(in.change, x, y);
        const vector fill = limit(b, (1 - rest) * (1 + pair.panning) * length(m) +
                                         rest * 2 * pair.drift * sat(8 * change));
        set_vector(
            out.flow, x, y,
            add(fill, sat(AT(in.weight, x, y) / 0.25), add(vector_at(in.flow, x, y), -1, fill)));
        AT(out.resting, x, y) = rest * sat(2 - change);
        AT(out.unsure, x, y) = length(m) < 1e-3;
    }
    return out;
}
