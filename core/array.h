/* Arrays that grow one item at a time. They start as NULL, are freed with free(), and need no
 * capacity: an array doubles whenever its count is a power of two. The count may also shrink. */
#ifndef VF_CORE_ARRAY_H
#define VF_CORE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for one more item. `array` is the address of the pointer to the items. */
static inline bool vf_array_grow(void *array, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return true;
    void *items;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, count ? 2 * count : 1, item_size);
    if (items)
        memcpy(array, &items, sizeof items);
    return items;
}

/* Adds an item at the end. Without memory it gives false, and does not evaluate the item. */
#define VF_APPEND(items, count, ...)                                                               \
    (vf_array_grow(&(items), (size_t)(count), sizeof *(items)) &&                                  \
     ((items)[(count)++] = (__VA_ARGS__), true))

#endif
