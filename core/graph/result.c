#include "core/graph/result.h"

#include <stdlib.h>
#include <string.h>

static int index_of(const vf_result *result, const vf_output *output)
{
    int i = 0;
    while (i < result->value_count && result->values[i].output != output)
        i++;
    return i;
}

vf_value vf_value_of(const vf_result *result, const vf_output *output)
{
    const int i = index_of(result, output);
    return i < result->value_count ? result->values[i] : (vf_value){ 0 };
}

/* Gives the new room, or NULL without memory. */
static void *extend(vf_result *result, const vf_output *output, size_t count, size_t bytes)
{
    vf_value value = vf_value_of(result, output);
    char *data = realloc(value.data, value.bytes + bytes + 1); /* never 0, which would free it */
    if (!data)
        return NULL;
    const int i = index_of(result, output);
    result->value_count += i == result->value_count;
    result->values[i] =
        (vf_value){ output, data, value.count + count, value.bytes + bytes, .is_owned = true };
    return data + value.bytes;
}

vf_status vf_result_add(vf_result *result, const vf_output *output, const void *structs,
                        size_t count, vf_error *err)
{
    const size_t bytes = count * output->struct_bytes;
    void *room = extend(result, output, count, bytes);
    if (room && bytes)
        memcpy(room, structs, bytes);
    return room ? VF_OK : vf_fail_memory(err);
}

uint8_t *vf_result_add_image(vf_result *result, const vf_output *output)
{
    return extend(result, output, 1, vf_output_bytes(output, NULL, result->geometry.size));
}

vf_status vf_result_detach(vf_result *result, vf_error *err)
{
    for (vf_value *v = result->values; v < result->values + result->value_count; v++) {
        if (v->is_owned)
            continue;
        void *copy = malloc(v->bytes);
        if (!copy)
            return vf_fail_memory(err);
        v->data = memcpy(copy, v->data, v->bytes);
        v->is_owned = true;
    }
    return VF_OK;
}

void vf_result_free(vf_result *result)
{
    while (result->value_count > 0)
        if (result->values[--result->value_count].is_owned)
            free(result->values[result->value_count].data);
}
