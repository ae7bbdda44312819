#include <math.h>

#include "test/oracle/motion.h"

enum { NEW_VARIANCE = 100, PAUSE = 4 };

typedef struct {
    double of[VF_COMPONENTS];
} colour;

typedef struct {
    const oracle_scene *scene;
    int x, y;
    colour now;
    bool in_doubt; /* a comparison was too close to call */
} cell;

#define MODEL(c, plane) AT((c)->scene->model[plane], (c)->x, (c)->y)

static cell cell_at(const oracle_scene *scene, int x, int y)
{
    cell c = { .scene = scene, .x = x, .y = y };
    for (int i = 0; i < VF_COMPONENTS; i++)
        c.now.of[i] = AT(scene->now[i], x, y);
    return c;
}

static bool is_close(double a, double b)
{
    return fabs(a - b) < 1e-4 * fabs(b);
}

static bool exceeds(cell *c, double a, double b)
{
    c->in_doubt |= is_close(a, b);
    return a > b;
}

static double square(double value)
{
    return value * value;
}

static double towards(double from, double to, double share)
{
    return (1 - share) * from + share * to;
}

static colour recalled(const cell *c, int first)
{
    colour old;
    for (int i = 0; i < VF_COMPONENTS; i++)
        old.of[i] = oracle_relit(MODEL(c, first + i), i, c->scene->camera.gain);
    return old;
}

/* Squared, from the colour now. */
static double distance_to(const cell *c, colour other)
{
    return square(c->now.of[VF_Y] - other.of[VF_Y]) +
           square(2 * (c->now.of[VF_CB] - other.of[VF_CB])) +
           square(2 * (c->now.of[VF_CR] - other.of[VF_CR]));
}

static double swing_variance(const cell *c)
{
    return square(c->scene->camera.swing / 2.0);
}

static double leniency(const cell *c)
{
    return 9 + square(0.03 * c->now.of[VF_Y]) + swing_variance(c);
}

static double strangeness(const cell *c, double slip)
{
    double heaviest = 1e-9, least = INFINITY;
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES)
        heaviest = fmax(heaviest, MODEL(c, mode + VF_MODE_WEIGHT));
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES) {
        const double weight = MODEL(c, mode + VF_MODE_WEIGHT) / (0.7 * heaviest);
        double cost = distance_to(c, recalled(c, mode)) /
                      (MODEL(c, mode + VF_MODE_VARIANCE) + leniency(c) + slip);
        if (weight < 1)
            cost += 40 * square(1 - weight);
        least = fmin(least, cost);
    }
    return sqrt(least);
}

static double slope(oracle_image image, const cell *c, int dx, int dy)
{
    return (oracle_pixel(image, c->x + dx, c->y + dy, oracle_repeat) -
            oracle_pixel(image, c->x - dx, c->y - dy, oracle_repeat)) /
           2;
}

/* The evidence that is left if the light on this cell alone has changed by a factor. */
static double evidence_despite(const cell *c, double light, double old_texture, double by_colour)
{
    const colour usual = recalled(c, VF_USUAL);
    const colour lit = { { c->now.of[VF_Y], light * usual.of[VF_CB], light * usual.of[VF_CR] } };
    const double new_hue =
        sqrt(distance_to(c, lit) /
             (9 + swing_variance(c) + 0.3 * MODEL(c, VF_USUAL + VF_MODE_VARIANCE)));
    const double darkest = 0.5, brightest = 1.15 + old_texture / 2;
    double evidence = -0.3 - 1.5 * old_texture * oracle_limit(by_colour, 0, 1);
    if (new_hue > 1.25)
        evidence += 0.8 * (new_hue - 1.25);
    if (light < darkest)
        evidence += 10 * (darkest - light);
    if (light > brightest)
        evidence += 10 * (light - brightest);
    return evidence;
}

typedef struct {
    double evidence, by_colour, misfit;
} judgement;

static judgement judge(const cell *c, const vf_judge *stage)
{
    const vf_camera camera = c->scene->camera;
    const double usual = recalled(c, VF_USUAL).of[VF_Y],
                 light = (c->now.of[VF_Y] + 4) / (usual + 4);
    double contrast = 0, misfit = 0;
    for (int dx = 0; dx <= 1; dx++) {
        const double old = slope(c->scene->model[VF_USUAL + VF_Y], c, dx, 1 - dx);
        contrast += square(old);
        misfit += square(slope(c->scene->now[VF_Y], c, dx, 1 - dx) -
                         fmin(light, 1.5) * camera.gain * old);
    }
    const double slip = contrast * (camera.x == 0 && camera.y == 0 ? 0.09 : 0.5);
    const double noise =
        4 + square(usual / 50) + swing_variance(c) + stage->youth + MODEL(c, VF_TEXTURE_NOISE);
    const double old_texture =
        oracle_limit(contrast / (contrast + noise) - misfit / (contrast + 0.001), 0, 1);
    const double by_texture = sqrt(misfit / (noise + slip)) - stage->deviations / 1.5;
    const double by_colour = fmax((strangeness(c, slip) - stage->deviations) / 1.5, -1);
    double evidence = fmin(by_colour, evidence_despite(c, light, old_texture, by_colour));
    if (by_texture > 0)
        evidence += by_texture;
    return (judgement){ oracle_limit(evidence, -3, 1.4), by_colour, misfit };
}

static double white_if_above(double value, double threshold, double doubt)
{
    if (fabs(value - threshold) < doubt)
        return NAN;
    return value > threshold ? 255 : 0;
}

oracle_verdict oracle_judge(const oracle_scene *scene, const vf_judge *stage,
                            oracle_image evidence_before)
{
    const vf_size size = evidence_before.size;
    oracle_verdict v = { .misfit = oracle_new_image(size) };
    for (int i = 0; i < VF_VERDICT_PLANES; i++)
        v.planes[i] = oracle_new_image(size);
    EACH_PIXEL (size, x, y) {
        const cell c = cell_at(scene, x, y);
        const judgement found = judge(&c, stage);
        const double level = VF_NO_EVIDENCE + VF_EVIDENCE_ONE * found.evidence;
        const double positive = white_if_above(level, VF_NO_EVIDENCE + 0.5, 0.01);
        AT(v.planes[VF_EVIDENCE], x, y) = level;
        AT(v.planes[VF_FLICKER], x, y) =
            AT(evidence_before, x, y) > VF_NO_EVIDENCE ? 255 - positive : positive;
        AT(v.planes[VF_DIFFERS], x, y) = white_if_above(found.by_colour, 0, 1e-4);
        AT(v.misfit, x, y) = found.misfit;
    }
    return v;
}

static double unrest(double restlessness)
{
    return oracle_limit(50 * restlessness - 0.3, 0, 1);
}

oracle_image oracle_outline(oracle_image restlessness, oracle_image near, oracle_image wide,
                            double bias)
{
    const oracle_image out = oracle_new_image(near.size);
    EACH_PIXEL (out.size, x, y) {
        const double by_near = (AT(near, x, y) - VF_NO_EVIDENCE) / VF_EVIDENCE_ONE;
        const double by_wide = (AT(wide, x, y) - VF_NO_EVIDENCE) / VF_EVIDENCE_ONE - 0.2;
        AT(out, x, y) =
            white_if_above(towards(by_near, by_wide, unrest(AT(restlessness, x, y))), bias, 1e-5);
    }
    return out;
}

/* Relights a colour of the model, and moves it a share of the way to the colour now. */
static void blend(const cell *c, int first, double share)
{
    const colour old = recalled(c, first);
    for (int i = 0; i < VF_COMPONENTS; i++)
        MODEL(c, first + i) = towards(old.of[i], c->now.of[i], share);
}

/* The first plane of the heaviest mode that the colour is near, or -1. */
static int matching_mode(cell *c)
{
    int best = -1;
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES)
        if (exceeds(c, 9 * (MODEL(c, mode + VF_MODE_VARIANCE) + leniency(c)),
                    distance_to(c, recalled(c, mode))) &&
            MODEL(c, mode + VF_MODE_WEIGHT) > (best < 0 ? 0 : MODEL(c, best + VF_MODE_WEIGHT)))
            best = mode;
    return best;
}

static void learn_modes(cell *c, double rate, double least_rate)
{
    const int match = matching_mode(c);
    int lightest = 0, heaviest = 0;
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES)
        if (MODEL(c, mode + VF_MODE_WEIGHT) < MODEL(c, lightest + VF_MODE_WEIGHT))
            lightest = mode;
    for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES) {
        double *weight = &MODEL(c, mode + VF_MODE_WEIGHT);
        double *variance = &MODEL(c, mode + VF_MODE_VARIANCE);
        *weight *= 1 - rate;
        if (mode == match) {
            *weight += rate;
            *variance = towards(*variance, distance_to(c, recalled(c, mode)), rate / *weight);
            blend(c, mode, fmax(rate / *weight, least_rate));
        } else if (match < 0 && mode == lightest) {
            *weight = rate;
            *variance = NEW_VARIANCE;
            blend(c, mode, 1);
        } else {
            blend(c, mode, 0);
        }
        *variance = oracle_limit(*variance, 0.001, 2 * NEW_VARIANCE);
        if (mode && exceeds(c, *weight, MODEL(c, heaviest + VF_MODE_WEIGHT)))
            heaviest = mode;
    }
    for (int i = 0; i <= VF_MODE_VARIANCE; i++)
        MODEL(c, VF_USUAL + i) = MODEL(c, heaviest + i);
}

/* Returns the VF_CELL_ bits about change. */
static int learn_stillness(cell *c, double anchor_rate, double seconds)
{
    const bool changing =
        exceeds(c, distance_to(c, recalled(c, VF_ANCHOR)),
                16 * (fmin(MODEL(c, VF_USUAL + VF_MODE_VARIANCE), 50) + leniency(c)));
    blend(c, VF_ANCHOR, changing ? 1 : anchor_rate);
    const double still_time = changing ? 0 : MODEL(c, VF_STILL_TIME) + seconds;
    MODEL(c, VF_STILL_TIME) = fmin(still_time, PAUSE);
    return (changing ? VF_CELL_CHANGING : 0) |
           (exceeds(c, PAUSE, still_time) ? VF_CELL_CHANGED_LATELY : 0);
}

/* Returns it in whole steps. */
static int learn_restlessness(cell *c, double flicker, double rise, double seconds)
{
    double *restlessness = &MODEL(c, VF_RESTLESSNESS);
    const double rate = exceeds(c, flicker, *restlessness) ? rise : 0.2;
    *restlessness = fmax(towards(*restlessness, flicker, rate), 1e-6);
    const double most = *restlessness * 0.2 / fmin(seconds, 0.2);
    MODEL(c, VF_HABIT) = fmax(towards(MODEL(c, VF_HABIT), fmin(flicker, most), rise / 10), 1e-6);
    const double worse = fmax(*restlessness, 3 * MODEL(c, VF_HABIT));
    int steps = 0;
    while (steps < VF_MOST_RESTLESS &&
           exceeds(c, worse, ((steps + 1.0) / VF_MOST_RESTLESS + 0.3) / 50))
        steps++;
    return steps;
}

static int learn(cell *c, const vf_learn *stage, const oracle_lesson *lesson)
{
    const int x = c->x, y = c->y;
    const bool in_mask = AT(lesson->mask, x, y) > 0;
    const double swing = fmin(fabsf(c->scene->camera.swing), 30);
    double colour_rate = swing > 15 ? swing / 15 - 1 : 0, anchor_rate = 1;
    double rate = stage->rate, noise_rate = rate, rise = stage->flicker_rate;
    if (in_mask) {
        if (MODEL(c, VF_STILL_TIME) < PAUSE)
            rate = noise_rate = stage->masked_rate;
        rise /= 10;
        anchor_rate = fmax(colour_rate, stage->drift_rate);
    } else {
        colour_rate = fmax(colour_rate, fmax(swing / 60, stage->drift_rate));
        noise_rate = fmax(rate, stage->drift_rate);
    }
    learn_modes(c, rate, colour_rate);
    double *noise = &MODEL(c, VF_TEXTURE_NOISE);
    const double misfit = fmin(AT(lesson->misfit, x, y), 9 * (*noise + 4));
    *noise = fmax(towards(*noise, misfit, noise_rate), 0.001);
    const int restless =
        learn_restlessness(c, AT(lesson->flicker, x, y) / 255, rise, stage->seconds);
    return (in_mask ? VF_CELL_IN_MASK : 0) | (AT(lesson->differs, x, y) > 0 ? VF_CELL_DIFFERS : 0) |
           learn_stillness(c, anchor_rate, stage->seconds) | restless << VF_CELL_RESTLESS_SHIFT;
}

oracle_image oracle_learn(const oracle_scene *scene, const vf_learn *stage,
                          const oracle_lesson *lesson)
{
    const oracle_image cells = oracle_new_image(lesson->mask.size);
    EACH_PIXEL (cells.size, x, y) {
        cell c = cell_at(scene, x, y);
        AT(cells, x, y) = learn(&c, stage, lesson);
        if (!c.in_doubt)
            continue;
        AT(cells, x, y) = NAN;
        for (int plane = 0; plane < VF_MODEL_PLANES; plane++)
            MODEL(&c, plane) = NAN;
    }
    return cells;
}
