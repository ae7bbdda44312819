/* Reads the values of a parse tree into a model, with the checks that both file formats share. */
#ifndef VF_IO_MODEL_KEYS_H
#define VF_IO_MODEL_KEYS_H

#include "core/analyses/detect/model.h"
#include "io/model/parse_tree.h"

/* An int, a float that is too small to make any score overflow, a bool, a vf_norm and a label. */
typedef enum { VF_KEY_INT, VF_KEY_FLOAT, VF_KEY_FLAG, VF_KEY_NORM, VF_KEY_LABEL } vf_key_type;

/* A row of a table, which ends with a NULL name. */
typedef struct {
    const char *name;
    size_t offset; /* in vf_model */
    vf_key_type type;
    int count; /* of numbers */
} vf_key;

/* Fails unless the parent has that key, once. */
vf_status vf_key_find(const vf_parse_tree *file, const vf_node *parent, const char *name,
                      vf_node **node, vf_error *err);
/* Every key of the table must be there. */
vf_status vf_keys_read(const vf_parse_tree *file, const vf_node *parent, const vf_key *keys,
                       vf_model *model, vf_error *err);

/* Numbers are the words of a node's text, or of its items' texts. */
int vf_node_count_numbers(const vf_node *node);
/* Fails unless there are exactly `count`. */
vf_status vf_node_read_numbers(const vf_parse_tree *file, vf_node *node, vf_key_type type,
                               int count, void *numbers, vf_error *err);

/* Their messages name the line from which the faulty member was read, or else that of `otherwise`.
 */
vf_status vf_keys_check_hog(const vf_parse_tree *file, const vf_node *otherwise, const vf_hog *hog,
                            bool with_trees, vf_error *err);
vf_status vf_keys_check_object(const vf_parse_tree *file, const vf_node *otherwise,
                               const vf_model *model, vf_error *err);

/* The readers of the two formats. Free the model even after a failure. */
vf_status vf_native_read(const vf_parse_tree *file, vf_model *model, vf_error *err);
vf_status vf_opencv_read(const vf_parse_tree *file, const vf_node *descriptor, vf_model *model,
                         vf_error *err);

#endif
