#include "core/train/cropping.h"

#include <stdlib.h>

#include "core/train/augment.h"
#include "core/train/random.h"
#include "core/train/window.h"

/* More views than this of one object teach nothing more. */
enum { MAX_VIEWS = 16, MAX_AUGMENTED_VIEWS = 32 };
/* Samples along the side of a view's pixel. The limit keeps huge objects from taking long. */
enum { MAX_SUPERSAMPLING = 4 };
/* The features of a window depend on this many pixels around it. */
enum { SURROUND = 2 * VF_SQUARE };

/* How far a search's nearest window may be from an object: in the logarithm of its size, and in
 * strides. */
static const double size_jitter = 0.03, position_jitter = 0.375;

typedef struct {
    const vf_model *model;
    const vf_images *images;
    vf_crop_settings settings;
    int views;
    const int *first_box; /* of each image, among all boxes */
    vf_samples *samples;
} cropper;

/* Mirrored at the edges, like a search's padding. */
static vf_taps taps_at(double position, int length)
{
    const int low = (int)floor(position);
    return (vf_taps){ vf_reflect(low, length), vf_reflect(low + 1, length),
                      (float)(position - low) };
}

static void add_sample(float *sums, vf_byte_planes frame, vf_point at)
{
    const vf_taps across = taps_at(at.x, frame.width), down = taps_at(at.y, frame.height);
    for (int plane = 0; plane < VF_COLOUR_PLANES; plane++) {
        const uint8_t *upper = vf_byte_row(frame, plane, down.low);
        const uint8_t *lower = vf_byte_row(frame, plane, down.high);
        sums[plane] +=
            vf_lerp(vf_lerp(upper[across.low], upper[across.high], across.weight),
                    vf_lerp(lower[across.low], lower[across.high], across.weight), down.weight);
    }
}

/* How a view shows its object. The view's points count from the object's centre, in its heights. */
typedef struct {
    vf_point centre, height; /* of the object in the frame; a negative height.x flips it */
    vf_point middle;         /* of the view */
    double pitch;            /* of the view's pixels */
    vf_warp warp;
} projection;

static vf_point in_frame(const projection *p, double x, double y)
{
    const vf_point at = vf_unwarp(&p->warp, (vf_point){ x, y });
    return (vf_point){ p->centre.x - 0.5 + at.x * p->height.x,
                       p->centre.y - 0.5 + at.y * p->height.y };
}

static void resample(vf_byte_planes out, vf_byte_planes frame, const projection *p)
{
    const int supersampling =
        vf_clamp((int)ceil(p->pitch * p->height.y - 0.25), 1, MAX_SUPERSAMPLING);
    const double step = p->pitch / supersampling;
    const vf_point first = { p->middle.x + (step - p->pitch * out.width) / 2,
                             p->middle.y + (step - p->pitch * out.height) / 2 };
    for (int y = 0; y < out.height; y++) {
        for (int x = 0; x < out.width; x++) {
            float sums[VF_COLOUR_PLANES] = { 0 };
            for (int j = y * supersampling; j < (y + 1) * supersampling; j++)
                for (int i = x * supersampling; i < (x + 1) * supersampling; i++)
                    add_sample(sums, frame, in_frame(p, first.x + step * i, first.y + step * j));
            for (int plane = 0; plane < VF_COLOUR_PLANES; plane++)
                vf_byte_row(out, plane, y)[x] =
                    (uint8_t)lrintf(sums[plane] / (float)(supersampling * supersampling));
        }
    }
}

/* Takes the middle window of the picture, once it is resized to the given height. */
static vf_status take_middle(const vf_model *model, vf_train_detector *detector,
                             vf_byte_planes picture, int height, void *row, vf_error *err)
{
    const double object = (double)model->object.height * picture.height / height;
    VF_TRY(vf_train_detector_begin(detector, model, picture,
                                   (vf_search_range){ object, object, .step = 2 }, err));
    const vf_scale *scale =
        vf_search_pass(&detector->search, detector->be, 0, detector->scores).on_host;
    vf_sample_take(row, &detector->search, scale, scale->windows.width / 2,
                   scale->windows.height / 2);
    return VF_OK;
}

static int with_surround(int window, int stride)
{
    return window + 2 * vf_divide_up(SURROUND, stride) * stride;
}

/* A random part of the box, too small to count as the object. */
static vf_box part_of(vf_box box, uint64_t *seed)
{
    const float share = (float)vf_random(seed, 0.4, 0.67);
    box.x += box.width * (1 - share) * (float)vf_random(seed, 0, 1);
    box.y += box.height * (1 - share) * (float)vf_random(seed, 0, 1);
    return (vf_box){ box.x, box.y, box.width * share, box.height * share };
}

static vf_status take_view(const cropper *c, vf_train_detector *detector, vf_byte_planes frame,
                           vf_box box, int view, int sample, vf_error *err)
{
    const vf_model *model = c->model;
    const vf_hog *hog = &model->hog;
    uint64_t seed = vf_seed_for(c->settings.seed, (uint64_t)sample);
    if (c->settings.parts)
        box = part_of(box, &seed);
    const vf_size area = { with_surround(hog->window.width, hog->stride.width),
                           with_surround(hog->window.height, hog->stride.height) };
    /* Half of the views pass through a picture as small as the smallest objects would be. */
    const double least_detail = vf_least_training_height(model) / (double)model->object.height;
    const double detail =
        c->settings.parts ? 1 : pow(least_detail, fmax(0, vf_random(&seed, -1, 1)));
    vf_size size = { (int)ceil(area.width * detail), (int)lround(area.height * detail) };
    /* Where a low picture's height is rounded up, the surround may not make up for it. */
    size.width = vf_max(size.width, vf_divide_up(hog->window.width * size.height, area.height));
    const vf_byte_planes picture = vf_new_frame(size);
    if (!picture.data)
        return vf_fail_memory(err);

    const double unit = exp(vf_random(&seed, -1, 1) * size_jitter) / model->object.height;
    projection p = { .centre = { box.x + box.width / 2, box.y + box.height / 2 },
                     .height = { c->settings.mirror && view % 2 ? -box.height : box.height,
                                 box.height },
                     .pitch = unit * area.height / size.height,
                     .warp = VF_NO_WARP };
    p.middle.x = unit * hog->stride.width * vf_random(&seed, -1, 1) * position_jitter;
    p.middle.y = unit * hog->stride.height * vf_random(&seed, -1, 1) * position_jitter;
    /* Every other mirrored pair stays as it is, so that ordinary objects keep their weight. */
    const bool augment = c->settings.augment && sample / 2 % 2;
    if (augment)
        p.warp = vf_random_warp(model->object.width / model->object.height, &seed);
    resample(picture, frame, &p);
    if (augment)
        vf_augment(picture, &seed);
    vf_maybe_drop_colour(picture, &seed);
    const vf_status status =
        take_middle(model, detector, picture, area.height, vf_sample_at(c->samples, sample), err);
    free(picture.data);
    return status;
}

static vf_status take_views(void *user, vf_train_detector *detector, int index,
                            vf_byte_planes frame, vf_error *err)
{
    const cropper *c = user;
    const vf_labelled *image = &c->images->items[index];
    int sample = c->first_box[index] * c->views;
    for (int box = 0; box < image->box_count; box++)
        for (int view = 0; view < c->views; view++)
            VF_TRY(take_view(c, detector, frame, image->boxes[box], view, sample++, err));
    return VF_OK;
}

vf_status vf_crop_objects(const vf_model *model, const vf_images *images, vf_crop_settings settings,
                          const vf_train_context *context, vf_samples *samples, vf_error *err)
{
    int *first_box = calloc((size_t)images->count + 1, sizeof *first_box);
    if (!first_box)
        return vf_fail_memory(err);
    for (int i = 0; i < images->count; i++)
        first_box[i + 1] = first_box[i] + images->items[i].box_count;
    const int boxes = vf_max(first_box[images->count], 1), sides = settings.mirror ? 2 : 1;
    const int most = settings.augment ? MAX_AUGMENTED_VIEWS : MAX_VIEWS;
    const int views = sides * vf_clamp(settings.wanted / boxes / sides, 1, most / sides);

    cropper c = { model, images, settings, views, first_box, samples };
    vf_status status = vf_samples_reserve(samples, boxes * views, err);
    if (status == VF_OK)
        status = vf_visit_images(images, "cutting out objects", context, take_views, &c, err);
    samples->count = status == VF_OK ? boxes * views : 0;
    free(first_box);
    return status;
}
