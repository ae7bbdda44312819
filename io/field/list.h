/* The flow fields in a file, or in the files below a folder. */
#ifndef VF_IO_FIELD_LIST_H
#define VF_IO_FIELD_LIST_H

#include <stddef.h>

#include "core/status.h"
#include "io/file_set.h"

typedef struct {
    char *path;
    size_t index; /* in that file */
    bool stacked; /* the file holds others */
    char *folder; /* relative to the listed folder, and normalised */
    char *stem;   /* its file's; in a stack, with _000000 and so on */
    char *name;   /* the stem, but vflow's kitti_000000 is flow_000000, as in its other formats */
} vf_listed_field;

typedef struct {
    const char *path;
    bool is_folder;
    vf_listed_field *fields; /* in natural order of folder and then name, no two alike in both */
    size_t count;
    size_t duplicates; /* fields left out for another of the same name: .flo wins, then .npy and
                          .pfm */
    vf_file_set files;
} vf_field_list;

/* In a folder it takes .flo, .npy, .pfm and .png files, less pictures and arrays that are not flow,
 * and skips hidden files and the folder `output`, which may be NULL. What cannot be read
 * counts as one field, whose loading says why. Fails if there is no field, and needs freeing even
 * then. */
vf_status vf_field_list_make(vf_field_list *list, const char *path, const char *output,
                             vf_error *err);
void vf_field_list_free(vf_field_list *list);

/* Whether a path leads to a file that the listing looked into, even one that it left out. */
bool vf_field_list_holds(const vf_field_list *list, const char *path);

/* The position of the first field that does not come before this folder and name. */
size_t vf_field_list_seek(const vf_field_list *list, const char *folder, const char *name);

/* Leaves out vflow's backward flow, in each folder that also has other fields. */
void vf_field_list_drop_backward(vf_field_list *list);

/* What follows the prefix in a name such as flow_000012, or NULL if it is of another form. */
const char *vf_field_number(const char *name, const char *prefix);

#endif
