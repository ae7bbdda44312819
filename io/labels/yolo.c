#include "io/labels/yolo.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/labels/unicode.h"
#include "io/name.h"

enum { MAX_MEBIBYTES = 16 };
static const char SPACES[] = " \t";

/* Lines. */

/* The class, and then a box's centre and size or else the points of a polygon. */
typedef struct {
    int count;
    double first[5];
    double least[2], most[2]; /* of x and y, if the numbers are points */
} label_line;

/* Some tools write the decimal comma of their locale. */
static bool read_number(const char *text, size_t length, double *number)
{
    char copy[64], *end;
    snprintf(copy, sizeof copy, "%.*s", (int)length, text);
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    *number = strtod(copy, &end);
    return (size_t)(end - copy) == length && isfinite(*number);
}

static vf_status read_numbers(const char *text, const char *name, int line, label_line *n,
                              vf_error *err)
{
    *n = (label_line){ .least = { INFINITY, INFINITY }, .most = { -INFINITY, -INFINITY } };
    for (size_t length; text += strspn(text, SPACES), (length = strcspn(text, " \t\r\n"));
         text += length, n->count++) {
        double number;
        if (!read_number(text, length, &number))
            return vf_refuse(err, name, line, "expected a number of a YOLO label, got '%.*s'",
                             length < 40 ? (int)length : 40, text);
        if (n->count < 5)
            n->first[n->count] = number;
        if (n->count > 0) {
            const int axis = (n->count - 1) % 2;
            n->least[axis] = fmin(n->least[axis], number);
            n->most[axis] = fmax(n->most[axis], number);
        }
    }
    return VF_OK;
}

/* A confidence or keypoints may follow a box. */
static void box_of(const label_line *n, bool has_keypoints, double box[4])
{
    const bool is_polygon = n->count > 5 && n->count % 2 && !has_keypoints;
    for (int axis = 0; axis < 2; axis++) {
        box[2 + axis] = is_polygon ? n->most[axis] - n->least[axis] : n->first[3 + axis];
        box[axis] = is_polygon ? n->least[axis] : n->first[1 + axis] - box[2 + axis] / 2;
    }
}

static vf_status take_line(const char *text, vf_source_location where,
                           const vf_yolo_classes *classes, vf_annotations *labels, int image,
                           vf_error *err)
{
    label_line n;
    VF_TRY(read_numbers(text, labels->name, where.number, &n, err));
    if (!n.count)
        return VF_OK;
    const double class = n.first[0];
    if (n.count < 5 || class < 0 || class > INT32_MAX || class != floor(class))
        return vf_refuse_at(labels, where, err,
                            "expected a YOLO label: the class's number, and the box's centre x, "
                            "centre y, width and height");
    double box[4];
    box_of(&n, classes->has_keypoints, box);
    if (!vf_are_fractions(box))
        return vf_refuse_at(labels, where, err,
                            "a YOLO box is in fractions of the image's size, from 0 to 1");
    char number[16];
    snprintf(number, sizeof number, "%d", (int)class);
    const char *name = json_string_value(json_object_get(classes->names, number));
    bool wanted;
    VF_TRY(vf_category_select(labels, name ? name : number, &wanted, err));
    return wanted ? vf_annotations_add_box(labels, image, box, VF_BOX_FRACTIONS, where, err)
                  : VF_OK;
}

vf_status vf_yolo_parse(vf_document document, const vf_yolo_classes *classes,
                        vf_annotations *labels, int image, vf_error *err)
{
    if (strlen(document.text) < document.size)
        return vf_refuse(err, document.name, 0, "not text in UTF-8");
    vf_status status = VF_OK;
    labels->name = document.name;
    vf_source_location where = { .number = 1 };
    for (const char *text = document.text; *text && status == VF_OK; where.number++) {
        status = take_line(text, where, classes, labels, image, err);
        text += strcspn(text, "\r\n");
        text += *text == '\r';
        text += *text == '\n';
    }
    labels->name = NULL;
    return status;
}

/* Files. */

vf_path vf_replace_folder(const char *path, const char *from, const char *to)
{
    vf_path replaced = { "" };
    const size_t length = strlen(from);
    for (const char *at = path; (at = strstr(at, from)); at++)
        if ((at == path || at[-1] == '/') && (at[length] == '/' || !at[length]))
            snprintf(replaced.text, sizeof replaced.text, "%.*s%s%s", (int)(at - path), path, to,
                     at + length);
    return replaced;
}

/* Whether the folder has the image's text file, whose name may be in another Unicode form. */
static bool is_in(const char *folder, const char *image, vf_path *path)
{
    char name[NAME_MAX + sizeof ".txt"];
    const char *last = vf_path_last(image);
    snprintf(name, sizeof name, "%.*s.txt", (int)(vf_path_extension(last) - last), last);
    char *forms[] = { strdup(name), vf_composed(name), vf_decomposed(name) };
    bool found = false;
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (*folder && forms[i] && !found) {
            *path = vf_path_in(folder, forms[i]);
            found = access(path->text, F_OK) == 0;
        }
        free(forms[i]);
    }
    return found;
}

static bool find_file(const char *image, const char *images, const char *label_folder,
                      vf_path *path)
{
    const vf_path folder = vf_path_parent(image);
    if (label_folder) {
        const char *below = folder.text + strlen(images);
        const vf_path mirrored = vf_path_in(label_folder, below + strspn(below, "/"));
        return is_in(mirrored.text, image, path);
    }
    const vf_path parallel = vf_replace_folder(folder.text, "images", "labels");
    const vf_path inside = vf_path_in(folder.text, "labels");
    return is_in(parallel.text, image, path) || is_in(folder.text, image, path) ||
           is_in(inside.text, image, path);
}

static vf_status read_file(const char *path, const vf_yolo_classes *classes, vf_annotations *labels,
                           int image, vf_error *err)
{
    vf_document document;
    vf_status status = vf_document_load(path, MAX_MEBIBYTES, &document, err);
    if (status == VF_OK)
        status = vf_yolo_parse(document, classes, labels, image, err);
    vf_document_free(&document);
    return status;
}

static vf_status read_classes(const char *path, vf_yolo_classes *classes, vf_annotations *labels,
                              vf_error *err)
{
    const vf_path folder = vf_path_parent(path);
    VF_TRY(vf_yolo_classes_find(folder.text, classes, err));
    for (void *at = json_object_iter(classes->names); at;
         at = json_object_iter_next(classes->names, at))
        VF_TRY(vf_category_declare(labels, json_string_value(json_object_iter_value(at)), err));
    return VF_OK;
}

vf_status vf_read_yolo_labels(vf_annotations *labels, const char *images, const char *label_folder,
                              bool *found, vf_error *err)
{
    vf_yolo_classes classes = { .names = json_object() };
    vf_status status = classes.names ? VF_OK : vf_fail_memory(err);
    *found = false;
    for (int i = 0; i < labels->count && status == VF_OK; i++) {
        vf_path path;
        if (!find_file(labels->images[i].name, images, label_folder, &path))
            continue;
        if (!*found)
            status = read_classes(path.text, &classes, labels, err);
        *found = true;
        if (status == VF_OK)
            status = read_file(path.text, &classes, labels, i, err);
    }
    json_decref(classes.names);
    return status;
}
