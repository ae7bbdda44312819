#include "io/labels/labels.h"

#include <stdlib.h>

#include "io/file.h"
#include "io/input/image/image.h"
#include "io/labels/load.h"
#include "io/labels/sheet.h"
#include "io/name.h"
#include "io/path.h"
#include "io/text.h"
#include <unistd.h>

/* COCO's own training set takes about 450. */
enum { MAX_MEBIBYTES = 512 };

typedef struct {
    vf_images images;
    vf_sheet sheet; /* whose names have become paths */
    vf_labelled *items;
    vf_pool *pool;
} image_set;

static const image_set *set_of(const vf_images *images)
{
    return (const image_set *)images;
}

const char *vf_labels_category(const vf_images *images)
{
    return set_of(images)->sheet.category;
}

const char *vf_labels_path(const vf_images *images, int index)
{
    return set_of(images)->sheet.images[index].name;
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
    vf_sheet_free(&set->sheet);
    vf_pool_close(set->pool);
    free(set->items);
    free(set);
}

/* Label files. */

static vf_status find_images(vf_sheet *sheet, const char *folder, vf_error *err)
{
    for (vf_sheet_image *image = sheet->images; image < sheet->images + sheet->count; image++) {
        char *path = vf_path_join(*image->name == '/' ? "" : folder, image->name);
        if (!path)
            return vf_fail_memory(err);
        free(image->name);
        image->name = path;
    }
    return VF_OK;
}

static vf_status read_file(const vf_labels_request *request, vf_sheet *sheet, vf_error *err)
{
    const char *path = request->path;
    vf_document document;
    vf_status status = vf_document_load(path, MAX_MEBIBYTES, &document, err);
    if (status == VF_OK)
        status = vf_sheet_parse(document, request->category, sheet, err);
    vf_document_free(&document);
    VF_TRY(status);
    char *folder = request->images ? strdup(request->images)
                                   : strndup(path, (size_t)(vf_path_last(path) - path));
    status = folder ? find_images(sheet, folder, err) : vf_fail_memory(err);
    free(folder);
    return status;
}

/* Images. */

static vf_status measure(const vf_sheet *sheet, const vf_sheet_image *image, vf_size *size,
                         vf_error *err)
{
    const vf_status status = vf_image_measure(image->name, size, err);
    /* A spreadsheet's plain CSV is in a code page, and does not say which. */
    if (status == VF_ERR_INPUT && sheet->name && !vf_is_utf8(image->name) &&
        access(image->name, F_OK) != 0)
        return vf_sheet_refuse(sheet, image->spot, err,
                               "%s: no such image, and its name is not UTF-8; save the labels as "
                               "CSV UTF-8",
                               image->name);
    if (status == VF_ERR_INPUT)
        return vf_sheet_refuse(sheet, image->spot, err, "%s: %s", image->name, err->message);
    VF_TRY(status);
    if (vf_area(image->stated) && !vf_same_size(image->stated, *size))
        return vf_sheet_refuse(sheet, image->spot, err, "%s is %dx%d, but was labelled at %dx%d",
                               image->name, size->width, size->height, image->stated.width,
                               image->stated.height);
    return VF_OK;
}

static vf_status check_boxes(const vf_sheet *sheet, const vf_sheet_image *image, vf_size size,
                             vf_error *err)
{
    for (int i = 0; i < image->box_count; i++) {
        const vf_box box = image->boxes[i];
        const float x = box.x + box.width / 2, y = box.y + box.height / 2;
        if (x < 0 || x >= (float)size.width || y < 0 || y >= (float)size.height)
            return vf_sheet_refuse(sheet, image->box_spots[i], err,
                                   "the box's centre (%g, %g) lies outside %s, which is %dx%d", x,
                                   y, image->name, size.width, size.height);
    }
    return VF_OK;
}

static vf_status mark_crop(vf_sheet *sheet, int index, vf_size size, vf_size box, vf_error *err)
{
    box = vf_area(box) ? box : size;
    if (box.width > size.width || box.height > size.height)
        return vf_refuse(err, sheet->images[index].name, 0,
                         "the crop is %dx%d, too small for a box of %dx%d", size.width, size.height,
                         box.width, box.height);
    const double centred[] = { (size.width - box.width) / 2.0, (size.height - box.height) / 2.0,
                               box.width, box.height };
    return vf_sheet_add_box(sheet, index, centred, (vf_spot){ 0 }, err);
}

/* crop_box is NULL unless the images are crops. */
static vf_status complete(image_set *set, const vf_size *crop_box, vf_error *err)
{
    vf_sheet *sheet = &set->sheet;
    set->items = calloc((size_t)sheet->count, sizeof *set->items);
    if (!set->items)
        return vf_fail_memory(err);
    for (int i = 0; i < sheet->count; i++) {
        const vf_sheet_image *image = &sheet->images[i];
        vf_size size;
        VF_TRY(measure(sheet, image, &size, err));
        VF_TRY(crop_box ? mark_crop(sheet, i, size, *crop_box, err)
                        : check_boxes(sheet, image, size, err));
        set->items[i] = (vf_labelled){ size, image->boxes, image->box_count };
    }
    set->images = (vf_images){ set->items, sheet->count, load };
    return vf_pool_open(1, &set->pool, err);
}

/* Takes over the sheet, whose reading has had that status. */
static vf_status open_set(vf_sheet *sheet, vf_status status, const vf_size *crop_box,
                          vf_images **images, vf_error *err)
{
    *images = NULL;
    image_set *set = status == VF_OK ? calloc(1, sizeof *set) : NULL;
    if (!set) {
        vf_sheet_free(sheet);
        return status == VF_OK ? vf_fail_memory(err) : status;
    }
    set->sheet = *sheet;
    status = complete(set, crop_box, err);
    if (status == VF_OK)
        *images = &set->images;
    else
        vf_labels_close(&set->images);
    return status;
}

vf_status vf_labels_open(const vf_labels_request *request, vf_images **images, vf_error *err)
{
    vf_sheet sheet = { 0 };
    const bool is_folder = vf_is_directory(request->path);
    const vf_status status =
        is_folder ? vf_sheet_folder(request->path, &sheet, err) : read_file(request, &sheet, err);
    return open_set(&sheet, status, is_folder ? &request->box : NULL, images, err);
}

vf_status vf_negatives_open(const char *folder, vf_images **images, vf_error *err)
{
    vf_sheet sheet = { 0 };
    const vf_status status = vf_sheet_folder(folder, &sheet, err);
    return open_set(&sheet, status, NULL, images, err);
}
