#include "io/listing/builder.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"

/* A file is known by its directory and name, not by its own inode: two links to one video are two
 * inputs, each of which the user expects results for. */
typedef struct {
    dev_t device;
    ino_t directory;
    const char *entry;
} identity;

void *vf_found_keep(vf_found *found, void *memory)
{
    if (memory && VF_APPEND(found->kept, found->kept_count, memory))
        return memory;
    free(memory);
    return NULL;
}

static int compare_identities(const void *first, const void *second)
{
    const identity *a = first, *b = second;
    if (a->directory != b->directory)
        return a->directory < b->directory ? -1 : 1;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return strcmp(a->entry, b->entry);
}

vf_status vf_found_meet(vf_found *found, const struct stat *directory, const char *entry,
                        bool *is_new, vf_error *err)
{
    *is_new = false;
    identity *key = malloc(sizeof *key);
    if (!key)
        return vf_fail_memory(err);
    *key = (identity){ directory->st_dev, directory->st_ino, entry };
    identity *const *node = tsearch(key, &found->seen, compare_identities);
    *is_new = node && *node == key;
    if (!*is_new)
        free(key);
    return node ? VF_OK : vf_fail_memory(err);
}

vf_status vf_found_add(vf_found *found, vf_listed_job job, vf_folder_spec place, vf_error *err)
{
    const vf_found_job added = { .job = job, .place = place };
    return VF_APPEND(found->jobs, found->count, added) ? VF_OK : vf_fail_memory(err);
}

vf_status vf_found_set_inputs(vf_found *found, int index, const char *const *inputs, int count,
                              vf_error *err)
{
    const size_t size = (size_t)count * sizeof *inputs;
    void *copy = vf_found_keep(found, malloc(size));
    if (!copy)
        return vf_fail_memory(err);
    found->jobs[index].job.inputs = memcpy(copy, inputs, size);
    found->jobs[index].job.input_count = count;
    return VF_OK;
}

void vf_found_free(vf_found *found)
{
    for (int i = 0; i < found->count; i++)
        free(found->jobs[i].folder);
    for (int i = 0; i < found->kept_count; i++)
        free(found->kept[i]);
    free(found->jobs);
    free(found->kept);
    tdestroy(found->seen, free);
}
