#include "io/file_set.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    dev_t device;
    ino_t inode;
    const char *name; /* of an entry in that directory, or "" */
} file_id;

static int compare(const void *first, const void *second)
{
    const file_id *a = first, *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return strcmp(a->name, b->name);
}

bool vf_file_set_add_entry(vf_file_set *set, const struct stat *directory, const char *name,
                           bool *is_new)
{
    file_id *key = malloc(sizeof *key);
    if (!key)
        return false;
    *key = (file_id){ directory->st_dev, directory->st_ino, name };
    file_id *const *node = tsearch(key, &set->tree, compare);
    *is_new = node && *node == key;
    if (!*is_new)
        free(key);
    return node;
}

bool vf_file_set_add(vf_file_set *set, const struct stat *file)
{
    return vf_file_set_add_entry(set, file, "", &(bool){ false });
}

bool vf_file_set_holds(const vf_file_set *set, const struct stat *file)
{
    return tfind(&(file_id){ file->st_dev, file->st_ino, "" }, &set->tree, compare);
}

void vf_file_set_free(vf_file_set *set)
{
    tdestroy(set->tree, free);
}
