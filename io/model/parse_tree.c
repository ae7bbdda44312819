#include "io/model/parse_tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/model.h"

enum { MAX_DEPTH = 16, MAX_NODES = VF_MAX_WEIGHTS + 2 * VF_MAX_TREES };

vf_status vf_parse_tree_read(vf_document document, vf_parse_tree *tree, vf_error *err)
{
    /* The capacity is an upper bound, so the nodes never move. */
    const size_t capacity = document.size < MAX_NODES ? document.size + MAX_DEPTH : MAX_NODES;
    *tree = (vf_parse_tree){ .name = document.name,
                             .nodes = malloc(capacity * sizeof(vf_node)),
                             .capacity = (int)capacity };
    if (!tree->nodes)
        return vf_fail_memory(err);
    const bool is_xml = vf_document_first_byte(document) == '<';
    return (is_xml ? vf_parse_xml : vf_parse_yaml)(document, tree, err);
}

void vf_parse_tree_free(vf_parse_tree *tree)
{
    for (int i = 0; i < tree->count; i++) {
        free(tree->nodes[i].key);
        free(tree->nodes[i].text);
    }
    free(tree->nodes);
}

vf_node *vf_node_child(const vf_node *parent, const char *key)
{
    for (vf_node *child = parent->first; child; child = child->next)
        if (child->key && strcmp(child->key, key) == 0)
            return child;
    return NULL;
}

vf_status vf_node_begin(vf_parse_tree *tree, const char *key, int line, vf_error *err)
{
    if (tree->depth == MAX_DEPTH)
        return vf_refuse(err, tree->name, line, "values are nested more than %d deep", MAX_DEPTH);
    if (tree->count == tree->capacity)
        return vf_refuse(err, tree->name, line, "there are more than %d values", MAX_NODES);
    vf_node *parent = tree->open, *node = &tree->nodes[tree->count++];
    *node = (vf_node){ .key = key ? strdup(key) : NULL, .line = line, .parent = parent };
    if (parent) {
        *(parent->last ? &parent->last->next : &parent->first) = node;
        parent->last = node;
    }
    tree->open = node;
    tree->depth++;
    return key && !node->key ? vf_fail_memory(err) : VF_OK;
}

vf_status vf_node_add_text(vf_parse_tree *tree, const char *text, size_t length, vf_error *err)
{
    vf_node *node = tree->open;
    char *longer = realloc(node->text, node->length + length + 1);
    if (!longer)
        return vf_fail_memory(err);
    memcpy(longer + node->length, text, length);
    node->text = longer;
    node->length += length;
    longer[node->length] = '\0';
    return VF_OK;
}

void vf_node_end(vf_parse_tree *tree)
{
    tree->open = tree->open->parent;
    tree->depth--;
}
