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
} entry_id;

void *vf_builder_own(vf_listing_builder *builder, void *memory)
{
    if (memory && VF_APPEND(builder->owned, builder->owned_count, memory))
        return memory;
    free(memory);
    return NULL;
}

static int compare_ids(const void *first, const void *second)
{
    const entry_id *a = first, *b = second;
    if (a->directory != b->directory)
        return a->directory < b->directory ? -1 : 1;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return strcmp(a->entry, b->entry);
}

vf_status vf_builder_visit(vf_listing_builder *builder, const struct stat *directory,
                           const char *entry, bool *is_new, vf_error *err)
{
    *is_new = false;
    entry_id *key = malloc(sizeof *key);
    if (!key)
        return vf_fail_memory(err);
    *key = (entry_id){ directory->st_dev, directory->st_ino, entry };
    entry_id *const *node = tsearch(key, &builder->seen, compare_ids);
    *is_new = node && *node == key;
    if (!*is_new)
        free(key);
    return node ? VF_OK : vf_fail_memory(err);
}

vf_status vf_builder_add(vf_listing_builder *builder, vf_listed_job job, vf_folder_spec spec,
                         vf_error *err)
{
    const vf_pending_job added = { .job = job, .spec = spec };
    return VF_APPEND(builder->jobs, builder->count, added) ? VF_OK : vf_fail_memory(err);
}

vf_status vf_builder_set_inputs(vf_listing_builder *builder, int index, const char *const *inputs,
                                int count, vf_error *err)
{
    const size_t size = (size_t)count * sizeof *inputs;
    void *copy = vf_builder_own(builder, malloc(size));
    if (!copy)
        return vf_fail_memory(err);
    builder->jobs[index].job.inputs = memcpy(copy, inputs, size);
    builder->jobs[index].job.input_count = count;
    return VF_OK;
}

void vf_builder_free(vf_listing_builder *builder)
{
    for (int i = 0; i < builder->count; i++)
        free(builder->jobs[i].folder);
    for (int i = 0; i < builder->owned_count; i++)
        free(builder->owned[i]);
    free(builder->jobs);
    free(builder->owned);
    tdestroy(builder->seen, free);
}
