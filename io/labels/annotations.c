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

vf_status vf_annotations_init(vf_annotations *labels, const char *name, const char *category,
                              vf_error *err)
{
    *labels = (vf_annotations){ .name = name, .category = category ? vf_composed(category) : NULL };
    return category && !labels->category ? vf_fail_memory(err) : VF_OK;
}

vf_status vf_annotations_parse(vf_document document, const char *category, vf_annotations *labels,
                               vf_error *err)
{
    VF_TRY(vf_annotations_init(labels, document.name, category, err));
    const char *nul = memchr(document.text, '\0', document.size);
    if (nul)
        return vf_refuse(err, document.name,
                         vf_document_line(document, (size_t)(nul - document.text)),
                         "not text in UTF-8; save the labels as CSV UTF-8 or as COCO JSON");
    const char first = vf_document_first_byte(document);
    const char *extension = vf_path_extension(document.name);
    if (av_match_name(extension, ".yaml,.yml"))
        return vf_refuse(err, document.name, 0,
                         "for YOLO labels, give the folder of the images, such as images/train");
    if (first == '<')
        return vf_refuse(err, document.name, 0,
                         "XML labels are not read; export them as YOLO, COCO or CSV");
    const bool is_json = first == '{' || first == '[' || av_match_name(extension, ".json");
    VF_TRY((is_json ? vf_read_coco_labels : vf_read_csv_labels)(document, labels, err));
    VF_TRY(vf_categories_check(labels, document.name, err));
    return labels->box_count ? VF_OK : vf_refuse(err, document.name, 0, "the file has no boxes");
}

void vf_annotations_free(vf_annotations *labels)
{
    for (int i = 0; i < labels->count; i++) {
        free(labels->images[i].name);
        free(labels->images[i].boxes);
    }
    free(labels->images);
    free(labels->category);
    json_decref(labels->categories);
    json_decref(labels->spellings);
    json_decref(labels->indices);
}

vf_status vf_refuse_at(const vf_annotations *labels, vf_source_location where, vf_error *err,
                       const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!labels->name)
        return vf_fail(err, VF_ERR_INPUT, "%s", cause);
    return where.list
               ? vf_refuse(err, labels->name, 0, "%s[%d]: %s", where.list, where.number, cause)
               : vf_refuse(err, labels->name, where.number, "%s", cause);
}

/* Label files come from Windows too, and one image's name may be spelt in two ways. */
static void normalise_name(const char *name, char normal[PATH_MAX])
{
    while (name[0] == '.' && (name[1] == '/' || name[1] == '\\'))
        name += 1 + strspn(name + 1, "/\\");
    do
        *normal++ = (char)(*name == '\\' ? '/' : *name);
    while (*name++);
}

static vf_status add_image(vf_annotations *labels, const char *name, const char *key,
                           vf_source_location where, vf_error *err)
{
    if (labels->count == VF_MAX_LABELLED_IMAGES)
        return vf_refuse_at(labels, where, err, "%s: is past the limit of %d images", name,
                            VF_MAX_LABELLED_IMAGES);
    const int index = labels->count;
    if (!VF_APPEND(labels->images, labels->count,
                   (vf_annotated_image){ .name = strdup(name), .where = where }))
        return vf_fail_memory(err);
    if (!labels->indices)
        labels->indices = json_object();
    const int failed = json_object_set_new_nocheck(labels->indices, key, json_integer(index));
    return labels->images[index].name && !failed ? VF_OK : vf_fail_memory(err);
}

vf_status vf_annotations_add_image(vf_annotations *labels, const char *name,
                                   vf_source_location where, int *index, vf_error *err)
{
    char normal[PATH_MAX];
    if (labels->name) {
        if (strlen(name) >= sizeof normal)
            return vf_refuse_at(labels, where, err, "the image's name is too long");
        normalise_name(name, normal);
        if (!*normal)
            return vf_refuse_at(labels, where, err, "the image's name is missing");
        name = normal;
    }
    char *key = labels->name ? vf_composed(name) : strdup(name);
    if (!key)
        return vf_fail_memory(err);
    const json_t *known = json_object_get(labels->indices, key);
    *index = known ? (int)json_integer_value(known) : labels->count;
    const vf_status status = known ? VF_OK : add_image(labels, name, key, where, err);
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

static vf_status check_pixels(const vf_annotations *labels, const double numbers[4],
                              vf_source_location where, vf_error *err)
{
    const double x = numbers[0], y = numbers[1], width = numbers[2], height = numbers[3];
    if (!(width >= 1 && width <= VF_MAX_SIDE && height >= 1 && height <= VF_MAX_SIDE))
        return vf_refuse_at(labels, where, err,
                            "the box is %gx%g, and its sides must be from 1 to %d pixels", width,
                            height, VF_MAX_SIDE);
    if (!(fabs(x) <= VF_MAX_SIDE && fabs(y) <= VF_MAX_SIDE))
        return vf_refuse_at(labels, where, err, "the box at (%g, %g) lies outside any image", x, y);
    return VF_OK;
}

vf_status vf_annotations_add_box(vf_annotations *labels, int index, const double numbers[4],
                                 unsigned flags, vf_source_location where, vf_error *err)
{
    if (!(flags & VF_BOX_FRACTIONS))
        VF_TRY(check_pixels(labels, numbers, where, err));
    if (labels->box_count == VF_MAX_LABELLED_BOXES)
        return vf_refuse_at(labels, where, err, "this is past the limit of %d boxes",
                            VF_MAX_LABELLED_BOXES);
    vf_annotated_image *image = &labels->images[index];
    const vf_annotated_box box = { { numbers[0], numbers[1], numbers[2], numbers[3] },
                                   flags,
                                   where };
    if (!VF_APPEND(image->boxes, image->box_count, box))
        return vf_fail_memory(err);
    labels->box_count++;
    return VF_OK;
}
