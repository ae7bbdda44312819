/* The parse tree of a YAML or XML document: keys and values, each with its line. */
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
    const void *target; /* where its value was stored; NULL while it is unread */
};

typedef struct {
    const char *name; /* of the file */
    vf_node *nodes;   /* in the order of the file, so the first is the root */
    int count, capacity;
    vf_node *open; /* the innermost node that is yet to be closed */
    int depth;
} vf_parse_tree;

/* An empty document has no nodes. Free the tree even after a failure. */
vf_status vf_parse_tree_read(vf_document document, vf_parse_tree *tree, vf_error *err);
void vf_parse_tree_free(vf_parse_tree *tree);

/* The first child with that key, or NULL. */
vf_node *vf_node_child(const vf_node *parent, const char *key);

/* The two parsers, and the calls with which they build a tree. */
vf_status vf_parse_yaml(vf_document document, vf_parse_tree *tree, vf_error *err);
vf_status vf_parse_xml(vf_document document, vf_parse_tree *tree, vf_error *err);
vf_status vf_node_begin(vf_parse_tree *tree, const char *key, int line, vf_error *err);
vf_status vf_node_add_text(vf_parse_tree *tree, const char *text, size_t length, vf_error *err);
void vf_node_end(vf_parse_tree *tree);

#endif
