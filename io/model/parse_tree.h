/* What a YAML or XML document holds: keys and values, each with its line. */
#ifndef VF_IO_MODEL_PARSE_TREE_H
#define VF_IO_MODEL_PARSE_TREE_H

#include "io/document.h"

typedef struct vf_node vf_node;
struct vf_node {
    char *key;  /* NULL for the items of a list */
    char *text; /* NULL if there is none */
    size_t length;
    int line;
    vf_node *parent, *first, *last, *next;
    const void *target; /* what a reader has made of it; NULL until then */
};

typedef struct {
    const char *name; /* of the file */
    vf_node *nodes;   /* in the order of the file, so the first holds all others */
    int count, capacity;
    vf_node *open; /* the innermost node that is yet to be closed */
    int depth;
} vf_parse_tree;

/* An empty document has no nodes. The outline is to be freed even after a failure. */
vf_status vf_outline_parse(vf_document document, vf_parse_tree *outline, vf_error *err);
void vf_outline_free(vf_parse_tree *outline);

/* The first child with that key, or NULL. */
vf_node *vf_node_child(const vf_node *parent, const char *key);

/* The two syntaxes, and how they build an outline. */
vf_status vf_outline_yaml(vf_document document, vf_parse_tree *outline, vf_error *err);
vf_status vf_outline_xml(vf_document document, vf_parse_tree *outline, vf_error *err);
vf_status vf_outline_open(vf_parse_tree *outline, const char *key, int line, vf_error *err);
vf_status vf_outline_append(vf_parse_tree *outline, const char *text, size_t length, vf_error *err);
void vf_outline_close(vf_parse_tree *outline);

#endif
