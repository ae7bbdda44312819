#include "cli/args/suggest.h"

#include <string.h>

#include "core/spelling.h"

const vf_option *vf_suggest(const vf_option *options, const char *typed, size_t length)
{
    const size_t dashes = strspn(typed, "-");
    const vf_option *nearest = NULL;
    size_t fewest = VF_TOO_DIFFERENT;
    for (const vf_option *option = options; option->name; option++) {
        const char *name = option->name + strspn(option->name, "-");
        const size_t slips = vf_typo_distance(typed + dashes, length - dashes, name);
        if (slips < fewest) {
            fewest = slips;
            nearest = option;
        }
    }
    return nearest;
}
