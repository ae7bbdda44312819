#include "core/graph/store.h"

#include <stdlib.h>
#include <string.h>

static size_t detection_bytes(const vf_result *result)
{
    return result->detect.count * sizeof *result->detect.items;
}

static size_t picture_bytes(const vf_result *result)
{
    return result->picture ? 3 * vf_area(result->geometry.size) : 0;
}

static const void *copy_to(char **next, const void *data, size_t bytes)
{
    if (!bytes)
        return NULL;
    const void *copy = memcpy(*next, data, bytes);
    *next += bytes;
    return copy;
}

vf_status vf_store_results(vf_store *store, vf_result *results, int count, vf_error *err)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes +=
            detection_bytes(&results[i]) + results[i].tensor_bytes + picture_bytes(&results[i]);
    if (bytes > store->bytes) {
        void *larger = realloc(store->memory, bytes);
        if (!larger)
            return vf_fail_memory(err);
        *store = (vf_store){ larger, bytes };
    }
    /* From the widest elements to the narrowest, which keeps them aligned. */
    char *next = store->memory;
    for (vf_result *result = results; result < results + count; result++)
        result->detect.items = copy_to(&next, result->detect.items, detection_bytes(result));
    for (vf_result *result = results; result < results + count; result++)
        result->tensor = copy_to(&next, result->tensor, result->tensor_bytes);
    for (vf_result *result = results; result < results + count; result++)
        result->picture = copy_to(&next, result->picture, picture_bytes(result));
    return VF_OK;
}
