#include "core/analyses/motion/background.h"

#include "core/analyses/motion/pixel.h"

/* At the middle sensitivity. Noise averages out in cells, and a frame costs the same at any size.
 */
static const double usual_cells = 100000;

/* In seconds. */
static const double memory = 40, drift_time = 4, swing_time = 0.5;
static const double warm_up = 1;       /* at first nothing says what is background */
static const double usual_step = 0.04; /* between frames whose times do not advance */

enum { NEAR, WIDE, TEMP, MASK, SCRATCH_PLANES };

/* Learning walks all of these planes together. A CPU's cache can hold only a few of them if they
 * lie whole pages apart, as they would at 1080p, so there each starts five lines further into a
 * page. */
static vf_planes model_planes(vf_arena *arena, vf_size grid)
{
    enum { PAGE = 4096 / sizeof(float), STAGGER = 5 * VF_ROW_ALIGN };
    vf_planes model = vf_planes_reshaped((vf_planes){ 0 }, grid);
    if (arena->host_is_device)
        model.stride += (STAGGER - model.stride) % PAGE;
    model.data = vf_arena_device(arena, VF_MODEL_PLANES * model.stride * sizeof(float));
    return model;
}

void vf_background_plan(vf_background *b, vf_size frame, double sensitivity, vf_arena *arena)
{
    const double keenness = 2 * sensitivity - 1, cells = usual_cells * pow(8, keenness);
    const int span = vf_max((int)lround(sqrt((double)vf_area(frame) / cells)), 1);
    const vf_size grid = { vf_divide_up(frame.width, span), vf_divide_up(frame.height, span) };
    *b = (vf_background){ .span = span,
                          .grid = grid,
                          .deviations = (float)(3 * pow(1.4, -keenness)),
                          .bias = (float)(0.05 - 0.25 * keenness) };
    b->seen = vf_arena_planes(arena, grid, VF_COMPONENTS);
    b->now = vf_arena_planes(arena, grid, VF_COMPONENTS);
    b->model = model_planes(arena, grid);
    b->misfit = vf_arena_planes(arena, grid, 1);
    b->scores = vf_arena_byte_planes(arena, grid, VF_SCORE_PLANES);
    b->scratch = vf_arena_byte_planes(arena, grid, SCRATCH_PLANES);
    b->camera = vf_arena_device(arena, sizeof *b->camera);
    b->costs = vf_arena_device(arena, sizeof *b->costs);
}

static vf_byte_planes plane_of(vf_byte_planes planes, int plane)
{
    planes.data = vf_byte_row(planes, plane, 0);
    return planes;
}

static void forget_all(const vf_background *b, vf_backend *be, vf_camera *camera)
{
    be->ops->clear(be, b->model.data, VF_MODEL_PLANES * b->model.stride * sizeof(float));
    be->ops->clear(be, b->misfit.data, b->misfit.stride * sizeof(float));
    be->ops->clear(be, b->scores.data, VF_SCORE_PLANES * b->scores.stride);
    be->ops->clear(be, b->scratch.data, SCRATCH_PLANES * b->scratch.stride);
    be->ops->clear(be, b->camera, sizeof *b->camera);
    be->ops->clear(be, camera, sizeof *camera);
}

static void box_filter(const vf_background *b, vf_backend *be, vf_byte_planes in,
                       vf_box_filter_op op, int radius, int out)
{
    be->motion->box_filter(be, &(vf_box_filter){ in, plane_of(b->scratch, out), radius, op });
}

/* Leaves the mask in MASK, and the mean flicker in TEMP. */
static void find_mask(const vf_background *b, vf_backend *be)
{
    const vf_byte_planes near = plane_of(b->scratch, NEAR), wide = plane_of(b->scratch, WIDE);
    const vf_byte_planes temp = plane_of(b->scratch, TEMP), mask = plane_of(b->scratch, MASK);
    const vf_scene scene = { b->now, b->model, b->camera };
    be->motion->classify(be,
                         &(vf_classify){ scene, b->deviations, VF_NEW_VARIANCE / (float)b->frames,
                                         b->scores, b->misfit });
    box_filter(b, be, plane_of(b->scores, VF_EVIDENCE), VF_MEAN, 1, TEMP);
    box_filter(b, be, temp, VF_MEAN, 1, NEAR);
    box_filter(b, be, near, VF_MEAN, 6, WIDE);
    be->motion->binarise(be, &(vf_binarise){ b->model, near, wide, mask, b->bias });
    /* A closing joins the parts of one thing. */
    box_filter(b, be, mask, VF_LARGEST, 3, TEMP);
    box_filter(b, be, temp, VF_SMALLEST, 3, MASK);
    box_filter(b, be, plane_of(b->scores, VF_FLICKER), VF_MEAN, 4, TEMP);
}

/* Until a time has passed, a mean is over all frames so far. */
static float rate_for(double step, double time, int64_t frames)
{
    return (float)fmax(fmin(step / time, 0.25), 1 / (double)frames);
}

void vf_background_update(vf_background *b, vf_backend *be, vf_byte_planes frame, double time,
                          uint8_t *cells, vf_camera *camera)
{
    const double step = b->frames && time > b->time ? time - b->time : usual_step;
    be->motion->downsample(be, &(vf_downsample){ frame, b->span, b->seen });
    if (b->frames) {
        be->motion->stabilise(
            be, &(vf_stabilise){ b->seen, b->model, (float)exp(-step / swing_time), b->camera,
                                 camera, b->now, plane_of(b->scratch, TEMP), b->costs });
        find_mask(b, be);
    } else {
        forget_all(b, be, camera);
    }
    const vf_scene scene = { b->frames ? b->now : b->seen, b->model, b->camera };
    const float rate = rate_for(step, memory, ++b->frames);
    /* By the frame: were it by the second, a thing's own edges would count for much at low rates.
     */
    const float flicker_rate = (float)fmax(1 / (double)(b->frames + 20), 0.02);
    be->motion->learn(be,
                      &(vf_learn){ .scene = scene,
                                   .mask = plane_of(b->scratch, MASK),
                                   .flicker = plane_of(b->scratch, TEMP),
                                   .differs = plane_of(b->scores, VF_DIFFERS),
                                   .misfit = b->misfit,
                                   .seconds = (float)step,
                                   .rate = rate,
                                   .masked_rate = rate * (float)fmax(1 - b->age / warm_up, 0.15),
                                   .drift_rate = rate_for(step, drift_time, b->frames),
                                   .flicker_rate = flicker_rate,
                                   .cells = cells });
    b->time = time;
    b->age += step;
}
