/* Arrays that grow one item at a time, and so need keep only their count. */
#ifndef VF_IO_ROOM_H
#define VF_IO_ROOM_H

#include <stdlib.h>

/* The array with room for one more item: it doubles whenever the count is a power of two. Without
 * memory this is NULL, and the array stays as it was. */
static inline void *vf_with_room(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, size);
}

#endif
