/* Which field of flow goes with which of the truth. The first of these rules that applies decides:
 *
 * 1. They have the same folder and name, and both or neither lie in a stack.
 * 2. Their folders have the same path and equally many fields, none paired by name, and there is
 *    just one, or the names of either side tell only the order. They go by that order.
 * 3. One is alone in a folder whose path is the other's folder and name. */
#ifndef VF_IO_FIELD_PAIRING_H
#define VF_IO_FIELD_PAIRING_H

#include "io/field/list.h"

/* Sets matches[i], which starts as NULL, to the flow for truth i, if there is one. */
void vf_pair_fields(const vf_field_list *flows, const vf_field_list *truths,
                    const vf_listed_field **matches);

#endif
