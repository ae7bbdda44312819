#include "io/labels/annotations.h"

#include <libavutil/avstring.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "io/labels/unicode.h"
#include "io/path.h"

vf_status vf_sheet_begin(vf_sheet *sheet, const char *name, const char *category, vf_error *err)
{
    *sheet = (vf_sheet){ .name = name, .category = category ? vf_composed(category) : NULL };
    return category && !sheet->category ? vf_fail_memory(err) : VF_OK;
}

vf_status vf_sheet_parse(vf_document document, const char *category, vf_sheet *sheet, vf_error *err)
{
    VF_TRY(vf_sheet_begin(sheet, document.name, category, err));
    const char *nul = memchr(document.text, '\0', document.size);
    if (nul)
        return vf_refuse(err, document.name,
                         vf_document_line(document, (size_t)(nul - document.text)),
                         "not text in UTF-8; save the labels as CSV UTF-8 or as COCO JSON");
    const char opening = vf_document_opening(document);
    const char *extension = vf_path_extension(document.name);
    if (av_match_name(extension, ".yaml,.yml"))
        return vf_refuse(err, document.name, 0,
                         "for YOLO labels, give the folder of the images, such as images/train");
    if (opening == '<')
        return vf_refuse(err, document.name, 0,
                         "XML labels are not read; export them as YOLO, COCO or CSV");
    const bool is_json = opening == '{' || opening == '[' || av_match_name(extension, ".json");
    VF_TRY((is_json ? vf_sheet_coco : vf_sheet_csv)(document, sheet, err));
    VF_TRY(vf_sheet_settle_category(sheet, document.name, err));
    return sheet->box_count ? VF_OK : vf_refuse(err, document.name, 0, "the file has no boxes");
}

void vf_sheet_free(vf_sheet *sheet)
{
    for (int i = 0; i < sheet->count; i++) {
        free(sheet->images[i].name);
        free(sheet->images[i].boxes);
    }
    free(sheet->images);
    free(sheet->category);
    json_decref(sheet->categories);
    json_decref(sheet->spellings);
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

static vf_status add_image(vf_sheet *sheet, const char *name, const char *key, vf_spot spot,
                           vf_error *err)
{
    if (sheet->count == VF_MAX_LABELLED_IMAGES)
        return vf_sheet_refuse(sheet, spot, err, "%s: is past the limit of %d images", name,
                               VF_MAX_LABELLED_IMAGES);
    const int index = sheet->count;
    if (!VF_APPEND(sheet->images, sheet->count,
                   (vf_sheet_image){ .name = strdup(name), .spot = spot }))
        return vf_fail_memory(err);
    if (!sheet->indices)
        sheet->indices = json_object();
    const int failed = json_object_set_new_nocheck(sheet->indices, key, json_integer(index));
    return sheet->images[index].name && !failed ? VF_OK : vf_fail_memory(err);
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
    char *key = sheet->name ? vf_composed(name) : strdup(name);
    if (!key)
        return vf_fail_memory(err);
    const json_t *known = json_object_get(sheet->indices, key);
    *index = known ? (int)json_integer_value(known) : sheet->count;
    const vf_status status = known ? VF_OK : add_image(sheet, name, key, spot, err);
    free(key);
    return status;
}

/* A box may reach over the edge, but its centre is in the image. */
bool vf_are_fractions(const double numbers[4])
{
    const double LARGEST = 1.25;
    bool are = true;
    for (int axis = 0; axis < 2; axis++) {
        const double side = numbers[2 + axis], centre = numbers[axis] + side / 2;
        are &= side >= 0 && side <= LARGEST && centre >= 0 && centre <= 1;
    }
    return are;
}

static vf_status check_pixels(const vf_sheet *sheet, const double numbers[4], vf_spot spot,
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
    return VF_OK;
}

vf_status vf_sheet_add_box(vf_sheet *sheet, int index, const double numbers[4], unsigned flags,
                           vf_spot spot, vf_error *err)
{
    if (!(flags & VF_BOX_FRACTIONS))
        VF_TRY(check_pixels(sheet, numbers, spot, err));
    if (sheet->box_count == VF_MAX_LABELLED_BOXES)
        return vf_sheet_refuse(sheet, spot, err, "this is past the limit of %d boxes",
                               VF_MAX_LABELLED_BOXES);
    vf_sheet_image *image = &sheet->images[index];
    const vf_sheet_box box = { { numbers[0], numbers[1], numbers[2], numbers[3] }, flags, spot };
    if (!VF_APPEND(image->boxes, image->box_count, box))
        return vf_fail_memory(err);
    sheet->box_count++;
    return VF_OK;
}
