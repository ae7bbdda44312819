/* Results made by hand. */
#ifndef VF_TEST_UNIT_SUPPORT_VALUES_H
#define VF_TEST_UNIT_SUPPORT_VALUES_H

#include "core/graph/result.h"

/* Gives the result structs, images or fields that it does not own, in place of any value that it
 * has for the output. */
static inline void set_value(vf_result *result, const vf_output *output, const void *data,
                             size_t count)
{
    int i = 0;
    while (i < result->value_count && result->values[i].output != output)
        i++;
    result->value_count += i == result->value_count;
    const size_t each = output->struct_bytes ? output->struct_bytes
                                             : vf_output_bytes(output, NULL, result->geometry.size);
    result->values[i] = (vf_value){ output, (void *)data, count, .bytes = count * each };
}

#endif
