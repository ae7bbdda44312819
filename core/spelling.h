#ifndef VF_CORE_SPELLING_H
#define VF_CORE_SPELLING_H

#include <stddef.h>
#include <stdint.h>

#define VF_TOO_DIFFERENT SIZE_MAX

/* The edit distance from the first `length` bytes of `typed` to `name`: 0 if they abbreviate it,
 * and VF_TOO_DIFFERENT if it is too far off to suggest. */
size_t vf_typo_distance(const char *typed, size_t length, const char *name);

#endif
