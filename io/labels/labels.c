#include "io/labels/labels.h"

#include <stdlib.h>
#include <unistd.h>

#include "io/input/image/image.h"
#include "io/labels/load.h"
#include "io/labels/read.h"
#include "io/text.h"

typedef struct {
    vf_images images;
    vf_annotations labels; /* whose names have become paths */
    vf_labelled *items;
    vf_box *boxes; /* of all the items */
    bool are_crops;
    vf_pool *pool;
} image_set;

static const image_set *set_of(const vf_images *images)
{
    return (const image_set *)images;
}

const char *vf_labels_category(const vf_images *images)
{
    return set_of(images)->labels.category;
}

bool vf_labels_are_crops(const vf_images *images)
{
    return set_of(images)->are_crops;
}

const char *vf_labels_path(const vf_images *images, int index)
{
    return set_of(images)->labels.images[index].name;
}

static vf_status load(const vf_images *images, int index, vf_byte_planes frame, vf_error *err)
{
    return vf_load_frame(vf_labels_path(images, index), set_of(images)->pool, frame, err);
}

void vf_labels_close(vf_images *images)
{
    image_set *set = (image_set *)images;
    if (!set)
        return;
    vf_annotations_free(&set->labels);
    vf_pool_close(set->pool);
    free(set->items);
    free(set->boxes);
    free(set);
}

static vf_status read_size(const vf_annotations *labels, const vf_annotated_image *image,
                           vf_size *size, vf_error *err)
{
    const vf_status status = vf_image_measure(image->name, size, err);
    /* A spreadsheet's plain CSV is in a code page, and does not say which. */
    if (status == VF_ERR_INPUT && labels->name && !vf_is_utf8(image->name) &&
        access(image->name, F_OK) != 0)
        return vf_refuse_at(labels, image->where, err,
                            "%s: no such image, and its name is not UTF-8; save the labels as "
                            "CSV UTF-8",
                            image->name);
    if (status == VF_ERR_INPUT)
        return vf_refuse_at(labels, image->where, err, "%s: %s", image->name, err->message);
    VF_TRY(status);
    if (vf_area(image->stated) && !vf_same_size(image->stated, *size))
        return vf_refuse_at(labels, image->where, err, "%s is %dx%d, but was labelled at %dx%d",
                            image->name, size->width, size->height, image->stated.width,
                            image->stated.height);
    return VF_OK;
}

static vf_box in_pixels(const vf_annotated_box *box, vf_size size)
{
    const bool scales = box->flags & VF_BOX_FRACTIONS;
    const double x = scales ? size.width : 1, y = scales ? size.height : 1, *n = box->numbers;
    return (vf_box){ (float)(n[0] * x), (float)(n[1] * y), (float)(n[2] * x), (float)(n[3] * y) };
}

static vf_status check_centre(const vf_annotations *labels, const vf_annotated_image *image, int i,
                              vf_size size, vf_error *err)
{
    const vf_box box = in_pixels(&image->boxes[i], size);
    const float x = box.x + box.width / 2, y = box.y + box.height / 2;
    if (image->boxes[i].flags ||
        (x >= 0 && x < (float)size.width && y >= 0 && y < (float)size.height))
        return VF_OK;
    return vf_refuse_at(labels, image->boxes[i].where, err,
                        "the box's centre (%g, %g) lies outside %s, which is %dx%d", x, y,
                        image->name, size.width, size.height);
}

/* Copies the image's crowds, or else its objects, less slivers, and returns how many. */
static int copy_boxes(const vf_annotated_image *image, vf_size size, bool crowds, vf_box *out)
{
    int count = 0;
    for (int i = 0; i < image->box_count; i++) {
        const vf_box box = in_pixels(&image->boxes[i], size);
        if (!!(image->boxes[i].flags & VF_BOX_CROWD) == crowds && box.width >= 1 && box.height >= 1)
            out[count++] = box;
    }
    return count;
}

static vf_status mark_crop(vf_annotations *labels, int index, vf_size size, vf_size box,
                           vf_error *err)
{
    box = vf_area(box) ? box : size;
    if (box.width > size.width || box.height > size.height)
        return vf_refuse(err, labels->images[index].name, 0,
                         "the crop is %dx%d, too small for a box of %dx%d", size.width, size.height,
                         box.width, box.height);
    const double centred[] = { (size.width - box.width) / 2.0, (size.height - box.height) / 2.0,
                               box.width, box.height };
    return vf_annotations_add_box(labels, index, centred, 0, (vf_source_location){ 0 }, err);
}

/* crop_box is NULL unless the images are crops. */
static vf_status make_items(image_set *set, const vf_size *crop_box, vf_error *err)
{
    vf_annotations *labels = &set->labels;
    set->items = calloc((size_t)labels->count, sizeof *set->items);
    vf_box *next = set->boxes =
        calloc((size_t)(crop_box ? labels->count : labels->box_count) + 1, sizeof *set->boxes);
    if (!set->items || !set->boxes)
        return vf_fail_memory(err);
    set->are_crops = crop_box;
    for (int i = 0; i < labels->count; i++) {
        const vf_annotated_image *image = &labels->images[i];
        vf_size size;
        VF_TRY(read_size(labels, image, &size, err));
        if (crop_box)
            VF_TRY(mark_crop(labels, i, size, *crop_box, err));
        for (int box = 0; box < image->box_count; box++)
            VF_TRY(check_centre(labels, image, box, size, err));
        const int objects = copy_boxes(image, size, false, next);
        const int crowds = copy_boxes(image, size, true, next + objects);
        set->items[i] = (vf_labelled){ size, next, next + objects, objects, crowds };
        next += objects + crowds;
    }
    set->images = (vf_images){ set->items, labels->count, load };
    return vf_pool_open(1, &set->pool, err);
}

/* Takes ownership of the labels. `status` is that of reading them. */
static vf_status open_set(vf_annotations *labels, vf_status status, const vf_size *crop_box,
                          vf_images **images, vf_error *err)
{
    *images = NULL;
    image_set *set = status == VF_OK ? calloc(1, sizeof *set) : NULL;
    if (!set) {
        vf_annotations_free(labels);
        return status == VF_OK ? vf_fail_memory(err) : status;
    }
    set->labels = *labels;
    status = make_items(set, crop_box, err);
    if (status == VF_OK)
        *images = &set->images;
    else
        vf_labels_close(&set->images);
    return status;
}

static bool has_objects(const vf_images *images)
{
    for (int i = 0; i < images->count; i++)
        if (images->items[i].box_count)
            return true;
    return false;
}

vf_status vf_labels_open(const vf_labels_request *request, vf_images **images, vf_error *err)
{
    vf_annotations labels = { 0 };
    bool are_crops = false;
    const vf_status status = vf_labels_read(request, &labels, &are_crops, err);
    VF_TRY(open_set(&labels, status, are_crops ? &request->box : NULL, images, err));
    if (*images && has_objects(*images))
        return VF_OK;
    vf_labels_close(*images);
    *images = NULL;
    return vf_refuse(err, request->path, 0, "no single object has a box");
}

vf_status vf_negatives_open(const char *folder, vf_images **images, vf_error *err)
{
    vf_annotations labels = { 0 };
    const vf_status status = vf_read_image_folder(folder, &labels, err);
    return open_set(&labels, status, NULL, images, err);
}
