#include "io/listing/builder.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"

void *vf_builder_own(vf_listing_builder *builder, void *memory)
{
    if (memory && VF_APPEND(builder->owned, builder->owned_count, memory))
        return memory;
    free(memory);
    return NULL;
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
    vf_file_set_free(&builder->seen);
}
