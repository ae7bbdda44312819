#include "io/labels/yolo_names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/model/parse_tree.h"
#include "io/path.h"

enum { MAX_MEBIBYTES = 4 };

/* As labelImg, Darknet, Roboflow and Ultralytics call them. */
static const char *const FILES[] = { "classes.txt", "classes.names", "obj.names", "_darknet.labels",
                                     "data.yaml",   "dataset.yaml",  "data.yml",  NULL };

static void add(json_t *names, size_t number, const char *name, size_t length)
{
    char key[24];
    snprintf(key, sizeof key, "%zu", number);
    if (length)
        json_object_set_new(names, key, json_stringn_nocheck(name, length));
}

static void read_list(const char *text, json_t *names)
{
    for (size_t number = 0; *text;) {
        text += strspn(text, " \t\r\n");
        size_t length = strcspn(text, "\r\n");
        const char *name = text;
        text += length;
        while (length && strchr(" \t", name[length - 1]))
            length--;
        add(names, number++, name, length);
    }
}

/* `names` is a list, or a mapping from numbers. */
static void take_settings(const vf_node *root, vf_yolo_classes *classes)
{
    const vf_node *names = vf_node_child(root, "names");
    size_t position = 0;
    for (const vf_node *name = names ? names->first : NULL; name; name = name->next, position++)
        add(classes->names, name->key ? strtoul(name->key, NULL, 10) : position, name->text,
            name->length);
    classes->has_keypoints = vf_node_child(root, "kpt_shape") != NULL;
}

static vf_status read_yaml(vf_document document, vf_yolo_classes *classes, vf_error *err)
{
    vf_parse_tree yaml;
    const vf_status status = vf_parse_tree_read(document, &yaml, err);
    if (status == VF_OK && yaml.count)
        take_settings(yaml.nodes, classes);
    vf_parse_tree_free(&yaml);
    return status;
}

static vf_status read_file(const char *path, vf_yolo_classes *classes, vf_error *err)
{
    vf_document document;
    vf_status status = vf_document_load(path, MAX_MEBIBYTES, &document, err);
    if (status == VF_OK && vf_path_extension(path)[1] == 'y')
        status = read_yaml(document, classes, err);
    else if (status == VF_OK)
        read_list(document.text, classes->names);
    vf_document_free(&document);
    return status;
}

vf_status vf_yolo_classes_find(const char *folder, vf_yolo_classes *classes, vf_error *err)
{
    for (const char *const *up = (const char *[]){ "", "..", "../..", NULL }; *up; up++) {
        const vf_path above = vf_path_in(folder, *up);
        for (const char *const *name = FILES; *name; name++) {
            const vf_path path = vf_path_in(above.text, *name);
            if (access(path.text, F_OK) == 0)
                return read_file(path.text, classes, err);
        }
    }
    return VF_OK;
}
