#include "io/labels/yolo_names.h"

#include <string.h>
#include <unistd.h>
#include <yaml.h>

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

/* "" unless the node is a scalar. */
static const char *text_of(yaml_document_t *yaml, int index)
{
    const yaml_node_t *node = yaml_document_get_node(yaml, index);
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static const yaml_node_t *value_of(yaml_document_t *yaml, const char *key)
{
    const yaml_node_t *root = yaml_document_get_root_node(yaml);
    if (!root || root->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++)
        if (strcmp(text_of(yaml, pair->key), key) == 0)
            return yaml_document_get_node(yaml, pair->value);
    return NULL;
}

/* A list, or a mapping from numbers. */
static void take_names(yaml_document_t *yaml, const yaml_node_t *node, json_t *names)
{
    if (node->type == YAML_SEQUENCE_NODE) {
        const yaml_node_item_t *items = node->data.sequence.items.start;
        for (size_t i = 0; items + i < node->data.sequence.items.top; i++)
            add(names, i, text_of(yaml, items[i]), strlen(text_of(yaml, items[i])));
    } else if (node->type == YAML_MAPPING_NODE) {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++)
            add(names, strtoul(text_of(yaml, pair->key), NULL, 10), text_of(yaml, pair->value),
                strlen(text_of(yaml, pair->value)));
    }
}

static vf_status read_yaml(vf_document document, vf_yolo_classes *classes, vf_error *err)
{
    yaml_parser_t parser;
    yaml_document_t yaml;
    if (!yaml_parser_initialize(&parser))
        return vf_fail_memory(err);
    yaml_parser_set_input_string(&parser, (const unsigned char *)document.text, document.size);
    vf_status status = VF_OK;
    if (yaml_parser_load(&parser, &yaml)) {
        const yaml_node_t *names = value_of(&yaml, "names");
        if (names)
            take_names(&yaml, names, classes->names);
        classes->has_keypoints = value_of(&yaml, "kpt_shape") != NULL;
        yaml_document_delete(&yaml);
    } else if (parser.error == YAML_MEMORY_ERROR) {
        status = vf_fail_memory(err);
    } else {
        status = vf_refuse(err, document.name, (int)parser.problem_mark.line + 1,
                           "invalid YAML: %s", parser.problem);
    }
    yaml_parser_delete(&parser);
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
