#include "io/labels/sheet.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "io/room.h"

vf_status vf_sheet_parse(vf_document document, const char *category, vf_sheet *sheet, vf_error *err)
{
    *sheet = (vf_sheet){ .name = document.name };
    const char *nul = memchr(document.text, '\0', document.size);
    if (nul)
        return vf_refuse(err, document.name,
                         vf_document_line(document, (size_t)(nul - document.text)),
                         "not text in UTF-8; save the labels as CSV UTF-8 or as COCO JSON");
    const char opening = vf_document_opening(document);
    VF_TRY(opening == '{' || opening == '[' ? vf_sheet_coco(document, category, sheet, err)
                                            : vf_sheet_csv(document, sheet, err));
    return sheet->box_count ? VF_OK : vf_refuse(err, document.name, 0, "the file has no boxes");
}

void vf_sheet_free(vf_sheet *sheet)
{
    for (int i = 0; i < sheet->count; i++) {
        free(sheet->images[i].name);
        free(sheet->images[i].boxes);
        free(sheet->images[i].box_spots);
    }
    free(sheet->images);
    free(sheet->category);
    json_decref(sheet->indices);
}

vf_status vf_sheet_refuse(const vf_sheet *sheet, vf_spot spot, vf_error *err, const char *format,
                          ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!sheet->name)
        return vf_fail(err, VF_ERR_INPUT, "%s", cause);
    return spot.list ? vf_refuse(err, sheet->name, 0, "%s[%d]: %s", spot.list, spot.number, cause)
                     : vf_refuse(err, sheet->name, spot.number, "%s", cause);
}

/* Label files come from Windows too, and one image may be written in two ways. */
static void tidy(const char *name, char tidied[PATH_MAX])
{
    while (name[0] == '.' && (name[1] == '/' || name[1] == '\\'))
        name += 1 + strspn(name + 1, "/\\");
    do
        *tidied++ = (char)(*name == '\\' ? '/' : *name);
    while (*name++);
}

static vf_status add_image(vf_sheet *sheet, const char *name, vf_spot spot, vf_error *err)
{
    if (sheet->count == VF_MAX_LABELLED_IMAGES)
        return vf_sheet_refuse(sheet, spot, err, "%s: is past the limit of %d images", name,
                               VF_MAX_LABELLED_IMAGES);
    vf_sheet_image *images = vf_with_room(sheet->images, (size_t)sheet->count, sizeof *images);
    if (!images)
        return vf_fail_memory(err);
    sheet->images = images;
    images[sheet->count] = (vf_sheet_image){ .name = strdup(name), .spot = spot };
    if (!sheet->indices)
        sheet->indices = json_object();
    const int failed =
        json_object_set_new_nocheck(sheet->indices, name, json_integer(sheet->count));
    return images[sheet->count++].name && !failed ? VF_OK : vf_fail_memory(err);
}

vf_status vf_sheet_mention(vf_sheet *sheet, const char *name, vf_spot spot, int *index,
                           vf_error *err)
{
    char tidied[PATH_MAX];
    if (sheet->name) {
        if (strlen(name) >= sizeof tidied)
            return vf_sheet_refuse(sheet, spot, err, "the image's name is too long");
        tidy(name, tidied);
        if (!*tidied)
            return vf_sheet_refuse(sheet, spot, err, "the image's name is missing");
        name = tidied;
    }
    const json_t *known = json_object_get(sheet->indices, name);
    *index = known ? (int)json_integer_value(known) : sheet->count;
    return known ? VF_OK : add_image(sheet, name, spot, err);
}

vf_status vf_sheet_add_box(vf_sheet *sheet, int index, const double numbers[4], vf_spot spot,
                           vf_error *err)
{
    const double x = numbers[0], y = numbers[1], width = numbers[2], height = numbers[3];
    if (!(width >= 1 && width <= VF_MAX_SIDE && height >= 1 && height <= VF_MAX_SIDE))
        return vf_sheet_refuse(sheet, spot, err,
                               "the box is %gx%g, and its sides must be from 1 to %d pixels", width,
                               height, VF_MAX_SIDE);
    if (!(fabs(x) <= VF_MAX_SIDE && fabs(y) <= VF_MAX_SIDE))
        return vf_sheet_refuse(sheet, spot, err, "the box at (%g, %g) lies outside any image", x,
                               y);
    if (sheet->box_count == VF_MAX_LABELLED_BOXES)
        return vf_sheet_refuse(sheet, spot, err, "this is past the limit of %d boxes",
                               VF_MAX_LABELLED_BOXES);
    vf_sheet_image *image = &sheet->images[index];
    vf_box *boxes = vf_with_room(image->boxes, (size_t)image->box_count, sizeof *boxes);
    image->boxes = boxes ? boxes : image->boxes;
    vf_spot *spots = vf_with_room(image->box_spots, (size_t)image->box_count, sizeof *spots);
    image->box_spots = spots ? spots : image->box_spots;
    if (!boxes || !spots)
        return vf_fail_memory(err);
    boxes[image->box_count] = (vf_box){ (float)x, (float)y, (float)width, (float)height };
    spots[image->box_count++] = spot;
    sheet->box_count++;
    return VF_OK;
}
