#include "io/model/parse_tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/analyses/detect/model.h"

enum { MAX_DEPTH = 16, MAX_NODES = VF_MAX_WEIGHTS + 2 * VF_MAX_TREES };

vf_status vf_outline_parse(vf_document document, vf_parse_tree *outline, vf_error *err)
{
    /* No document has more, so the nodes never move. */
    const size_t capacity = document.size < MAX_NODES ? document.size + MAX_DEPTH : MAX_NODES;
    *outline = (vf_parse_tree){ .name = document.name,
                                .nodes = malloc(capacity * sizeof(vf_node)),
                                .capacity = (int)capacity };
    if (!outline->nodes)
        return vf_fail_memory(err);
    const bool is_xml = vf_document_opening(document) == '<';
    return (is_xml ? vf_outline_xml : vf_outline_yaml)(document, outline, err);
}

void vf_outline_free(vf_parse_tree *outline)
{
    for (int i = 0; i < outline->count; i++) {
        free(outline->nodes[i].key);
        free(outline->nodes[i].text);
    }
    free(outline->nodes);
}

vf_node *vf_node_child(const vf_node *parent, const char *key)
{
    for (vf_node *child = parent->first; child; child = child->next)
        if (child->key && strcmp(child->key, key) == 0)
            return child;
    return NULL;
}

vf_status vf_outline_open(vf_parse_tree *outline, const char *key, int line, vf_error *err)
{
    if (outline->depth == MAX_DEPTH)
        return vf_refuse(err, outline->name, line, "values are nested more than %d deep",
                         MAX_DEPTH);
    if (outline->count == outline->capacity)
        return vf_refuse(err, outline->name, line, "there are more than %d values", MAX_NODES);
    vf_node *parent = outline->open, *node = &outline->nodes[outline->count++];
    *node = (vf_node){ .key = key ? strdup(key) : NULL, .line = line, .parent = parent };
    if (parent) {
        *(parent->last ? &parent->last->next : &parent->first) = node;
        parent->last = node;
    }
    outline->open = node;
    outline->depth++;
    return key && !node->key ? vf_fail_memory(err) : VF_OK;
}

vf_status vf_outline_append(vf_parse_tree *outline, const char *text, size_t length, vf_error *err)
{
    vf_node *node = outline->open;
    char *longer = realloc(node->text, node->length + length + 1);
    if (!longer)
        return vf_fail_memory(err);
    memcpy(longer + node->length, text, length);
    node->text = longer;
    node->length += length;
    longer[node->length] = '\0';
    return VF_OK;
}

void vf_outline_close(vf_parse_tree *outline)
{
    outline->open = outline->open->parent;
    outline->depth--;
}
