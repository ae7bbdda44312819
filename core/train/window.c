#include "core/train/window.h"

#include <stdlib.h>

/* Dalal and Triggs's person is 40x96 pixels, in a window of 64x128. */
static const double largest_area = 40 * 96, least_area = 24 * 24, least_found_area = 20 * 20;
static const double least_margin = 12, margin_share = 1.0 / 6;

typedef double box_statistic(vf_box box, vf_size image);

static double aspect_of(vf_box box, vf_size image)
{
    (void)image;
    return box.width / box.height;
}

static double height_of(vf_box box, vf_size image)
{
    (void)image;
    return box.height;
}

/* Between the box and its image's nearest edge, in heights of the box. */
static double side_margin(vf_box box, vf_size image)
{
    return fmax(0, fminf(box.x, (float)image.width - box.x - box.width) / box.height);
}

static double vertical_margin(vf_box box, vf_size image)
{
    return fmax(0, fminf(box.y, (float)image.height - box.y - box.height) / box.height);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const vf_images *images, box_statistic *of, double share, double *values)
{
    size_t count = 0;
    for (const vf_labelled *image = images->items; image < images->items + images->count; image++)
        for (int i = 0; i < image->box_count; i++)
            values[count++] = of(image->boxes[i], image->size);
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(share * (double)count)];
}

static double median(const vf_images *images, box_statistic *of, double *values)
{
    return quantile(images, of, 0.5, values);
}

/* The nearest length that is a block and a whole number of strides. */
static int whole_blocks(double length, int block, int stride)
{
    stride = vf_max(stride, 1);
    const int strides = (int)lround(fmin(length - block, VF_MAX_WINDOW) / stride);
    return block + stride * vf_clamp(strides, 0, vf_max(VF_MAX_WINDOW - block, 0) / stride);
}

vf_status vf_fit_window(vf_model *model, const vf_images *positives, bool with_trees, vf_error *err)
{
    size_t boxes = 1;
    for (int i = 0; i < positives->count; i++)
        boxes += (size_t)positives->items[i].box_count;
    double *values = calloc(boxes, sizeof *values);
    if (!values)
        return vf_fail_memory(err);
    const double aspect = fmin(fmax(median(positives, aspect_of, values), 1.0 / 16), 16);
    const double height =
        fmin(fmax(median(positives, height_of, values), sqrt(least_area / aspect)),
             sqrt(largest_area / aspect));
    const double width = aspect * height;
    const vf_point padded = {
        width + 2 * fmin(fmax(least_margin, margin_share * width),
                         median(positives, side_margin, values) * height),
        height + 2 * fmin(fmax(least_margin, margin_share * height),
                          median(positives, vertical_margin, values) * height),
    };
    const double small = quantile(positives, height_of, 0.1, values);
    free(values);

    vf_hog *hog = &model->hog;
    if (!hog->window.width)
        hog->window = (vf_size){ whole_blocks(padded.x, hog->block.width, hog->stride.width),
                                 whole_blocks(padded.y, hog->block.height, hog->stride.height) };
    if (vf_hog_check(hog, with_trees, NULL, err) != VF_OK)
        return VF_ERR_USAGE;

    const double zoom = fmin(hog->window.width / padded.x, hog->window.height / padded.y);
    const vf_point object = { fmin(round(zoom * width), hog->window.width),
                              fmin(round(zoom * height), hog->window.height) };
    if (fmin(object.x, object.y) < 4)
        return vf_fail(err, VF_ERR_USAGE,
                       "a window of %dx%d is too small for objects of this shape",
                       hog->window.width, hog->window.height);
    model->object =
        (vf_box){ (float)(hog->window.width - object.x) / 2,
                  (float)(hog->window.height - object.y) / 2, (float)object.x, (float)object.y };
    /* An SVM finds half the size and trees a third, as long as that has enough pixels. */
    const double least =
        fmax(object.y / (with_trees ? 3 : 2), fmin(object.y, sqrt(least_found_area / aspect)));
    /* Objects like the labelled ones are looked for, however small they are. */
    model->min_height = vf_max((int)lround(fmin(least, small)), 8);
    return VF_OK;
}

int vf_least_training_height(const vf_model *model)
{
    return vf_max(model->min_height, (int)lroundf(model->object.height / 2));
}
