#include "io/file_set.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    dev_t device;
    ino_t inode;
} file_id;

static int compare(const void *first, const void *second)
{
    const file_id *a = first, *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool vf_file_set_add(vf_file_set *set, const struct stat *file)
{
    file_id *key = malloc(sizeof *key);
    if (!key)
        return false;
    *key = (file_id){ file->st_dev, file->st_ino };
    file_id *const *node = tsearch(key, &set->tree, compare);
    if (!node || *node != key)
        free(key);
    return node;
}

bool vf_file_set_holds(const vf_file_set *set, const struct stat *file)
{
    return tfind(&(file_id){ file->st_dev, file->st_ino }, &set->tree, compare);
}

void vf_file_set_free(vf_file_set *set)
{
    tdestroy(set->tree, free);
}
