#include "io/formats/clipping.h"

#include <inttypes.h>
#include <stdio.h>

void vf_clipping_add(vf_clipping *clipping, int64_t clipped, size_t values)
{
    clipping->clipped += clipped;
    clipping->values += (int64_t)values;
}

bool vf_clipping_warning(const vf_clipping *clipping, double bound, vf_error *warning)
{
    const int64_t clipped = clipping->clipped, values = clipping->values;
    if (clipped == 0)
        return false;
    const double percent = 100 * (double)clipped / (double)values;
    snprintf(warning->message, sizeof warning->message,
             "--bound %g clipped %" PRId64 " of %" PRId64 " flow values (%s%.1f %%)", bound,
             clipped, values, percent < 0.1 ? "under " : "", percent < 0.1 ? 0.1 : percent);
    return true;
}
