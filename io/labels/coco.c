/* COCO's object detection annotations. */
#include <stdlib.h>
#include <string.h>

#include "core/maths.h"
#include "io/labels/annotations.h"

typedef struct {
    vf_annotations *labels;
    json_t *categories; /* names, by id */
    json_t *images;     /* indices in labels->images, by id */
    vf_error *err;
} coco;

typedef struct {
    char text[32];
} id_text;

/* Tools write an id as a number or as a string. NULL if it is neither. */
static const char *id_of(const json_t *item, const char *key, id_text *buffer)
{
    const json_t *id = json_object_get(item, key);
    if (json_is_integer(id))
        snprintf(buffer->text, sizeof buffer->text, "%" JSON_INTEGER_FORMAT,
                 json_integer_value(id));
    else if (json_is_real(id))
        snprintf(buffer->text, sizeof buffer->text, "%.17g", json_real_value(id));
    return json_is_number(id) ? buffer->text : json_string_value(id);
}

/* What is converted from XML often has its numbers as strings. NaN if it is neither. */
static double number_of(const json_t *value)
{
    json_t *parsed = json_loads(json_string_value(value), JSON_DECODE_ANY, NULL);
    const json_t *number = parsed ? parsed : value;
    const double result = json_is_number(number) ? json_number_value(number) : NAN;
    json_decref(parsed);
    return result;
}

static bool read_box(const json_t *list, double box[4])
{
    for (size_t i = 0; i < 4; i++) {
        box[i] = number_of(json_array_get(list, i));
        if (isnan(box[i]))
            return false;
    }
    return json_array_size(list) == 4;
}

static vf_status refuse_key(const coco *c, vf_source_location where, const char *key)
{
    return vf_refuse_at(c->labels, where, c->err, "\"%s\" is missing or of the wrong type", key);
}

/* Takes over the value. */
static vf_status add_by_id(const coco *c, json_t *by_id, const json_t *item,
                           vf_source_location where, json_t *value)
{
    id_text buffer;
    const char *id = id_of(item, "id", &buffer);
    if (id && !json_object_get(by_id, id))
        return json_object_set_new(by_id, id, value) == 0 ? VF_OK : vf_fail_memory(c->err);
    json_decref(value);
    return id ? vf_refuse_at(c->labels, where, c->err, "the id %.40s is used twice", id)
              : refuse_key(c, where, "id");
}

static vf_status look_up(const coco *c, const json_t *by_id, const json_t *item, const char *key,
                         vf_source_location where, const json_t **value)
{
    id_text buffer;
    const char *id = id_of(item, key, &buffer);
    if (!id)
        return refuse_key(c, where, key);
    *value = json_object_get(by_id, id);
    return *value ? VF_OK
                  : vf_refuse_at(c->labels, where, c->err, "the %s %.40s is unknown", key, id);
}

static vf_status take_category(coco *c, const json_t *item, vf_source_location where)
{
    json_t *name = json_object_get(item, "name");
    if (!json_is_string(name))
        return refuse_key(c, where, "name");
    VF_TRY(vf_category_declare(c->labels, json_string_value(name), c->err));
    return add_by_id(c, c->categories, item, where, json_incref(name));
}

static int side_of(const json_t *item, const char *key)
{
    return (int)fmin(fmax(number_of(json_object_get(item, key)), 0), INT32_MAX);
}

static vf_status take_image(coco *c, const json_t *item, vf_source_location where)
{
    const char *name = NULL;
    for (const char *const *key = (const char *[]){ "file_name", "path", "coco_url", NULL };
         *key && !name; key++)
        name = json_string_value(json_object_get(item, *key));
    if (!name)
        return refuse_key(c, where, "file_name");
    int index;
    VF_TRY(vf_annotations_add_image(c->labels, name, where, &index, c->err));
    c->labels->images[index].stated = (vf_size){ side_of(item, "width"), side_of(item, "height") };
    return add_by_id(c, c->images, item, where, json_integer(index));
}

/* Some tools give an object only its segmentation: a list of polygons, each x, y, x, y and so on.
 */
static bool read_polygons(const json_t *polygons, double box[4])
{
    double least[] = { INFINITY, INFINITY }, most[] = { -INFINITY, -INFINITY };
    for (size_t p = 0; p < json_array_size(polygons); p++) {
        const json_t *polygon = json_array_get(polygons, p);
        for (size_t i = 0; i < json_array_size(polygon); i++) {
            const double number = number_of(json_array_get(polygon, i));
            least[i % 2] = fmin(least[i % 2], number);
            most[i % 2] = fmax(most[i % 2], number);
        }
    }
    memcpy(box, (double[]){ least[0], least[1], most[0] - least[0], most[1] - least[1] },
           4 * sizeof *box);
    return isfinite(box[2] + box[3]);
}

static bool is_set(const json_t *item, const char *key)
{
    const json_t *flag = json_object_get(item, key);
    return json_is_true(flag) || number_of(flag) > 0;
}

static vf_status take_annotation(coco *c, const json_t *item, vf_source_location where)
{
    const json_t *category = NULL, *image = NULL, *bbox = json_object_get(item, "bbox");
    bool wanted;
    VF_TRY(look_up(c, c->categories, item, "category_id", where, &category));
    VF_TRY(vf_category_select(c->labels, json_string_value(category), &wanted, c->err));
    if (!wanted)
        return VF_OK;
    VF_TRY(look_up(c, c->images, item, "image_id", where, &image));
    const bool is_crowd = is_set(item, "iscrowd") || is_set(item, "ignore");
    double box[4];
    if (json_array_size(bbox) ? !read_box(bbox, box)
                              : !read_polygons(json_object_get(item, "segmentation"), box))
        return is_crowd ? VF_OK
                        : vf_refuse_at(c->labels, where, c->err,
                                       "\"bbox\" must be a list of four numbers");
    /* Boxes that were derived from polygons include slivers. */
    const double least_side = fmin(box[2], box[3]);
    if (least_side >= 0 && least_side < 1)
        return VF_OK;
    return vf_annotations_add_box(c->labels, (int)json_integer_value(image), box,
                                  is_crowd ? VF_BOX_CROWD : 0, where, c->err);
}

static vf_status take_each(coco *c, const json_t *root, const char *list,
                           vf_status (*take)(coco *c, const json_t *item, vf_source_location where))
{
    const json_t *items = json_object_get(root, list);
    if (!json_is_array(items))
        return vf_refuse(c->err, c->labels->name, 0,
                         "not COCO annotations: the list \"%s\" is missing", list);
    for (size_t i = 0; i < json_array_size(items); i++)
        VF_TRY(take(c, json_array_get(items, i), (vf_source_location){ list, (int)i }));
    return VF_OK;
}

static vf_status take_all(coco *c, const json_t *root)
{
    VF_TRY(take_each(c, root, "images", take_image));
    VF_TRY(take_each(c, root, "categories", take_category));
    return take_each(c, root, "annotations", take_annotation);
}

vf_status vf_read_coco_labels(vf_document document, vf_annotations *labels, vf_error *err)
{
    json_error_t error;
    json_t *root = json_loadb(document.text, document.size, 0, &error);
    if (!root)
        return json_error_code(&error) == json_error_premature_end_of_input
                   ? vf_refuse(err, document.name, error.line, "the file is cut short")
                   : vf_refuse(err, document.name, vf_max(error.line, 0),
                               "invalid JSON at column %d: %s", error.column, error.text);
    coco c = { labels, .categories = json_object(), .images = json_object(), .err = err };
    const vf_status status = take_all(&c, root);
    json_decref(c.categories);
    json_decref(c.images);
    json_decref(root);
    return status;
}
