#include "core/spelling.h"

#include <string.h>
#include <sys/param.h>

enum { LONGEST = 32 };
/* A swap is the likeliest typo: --rtack means --track, not --stack. */
enum { EDIT = 10, SWAP = 9 };

/* The cost of the letters that are added, dropped, changed or swapped to make b of a. */
static size_t edit_cost(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t costs[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            size_t least = (i + j) * EDIT;
            if (i > 0 && j > 0)
                least = MIN(MIN(costs[i - 1][j], costs[i][j - 1]) + EDIT,
                            costs[i - 1][j - 1] + (a[i - 1] != b[j - 1] ? EDIT : 0));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN(least, costs[i - 2][j - 2] + SWAP);
            costs[i][j] = least;
        }
    return costs[a_length][b_length];
}

size_t vf_typo_distance(const char *typed, size_t length, const char *name)
{
    if (length == 0 || length > LONGEST)
        return VF_TOO_DIFFERENT;
    if (length > 1 && strncmp(name, typed, length) == 0)
        return 0;
    const size_t cost = edit_cost(typed, length, name, strnlen(name, LONGEST));
    return cost <= length / 3 * EDIT ? cost : VF_TOO_DIFFERENT;
}
