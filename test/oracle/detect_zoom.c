#include <math.h>

#include "test/oracle/detect.h"

oracle_image oracle_octave(oracle_image in)
{
    const oracle_image out =
        oracle_new_image((vf_size){ (in.size.width + 1) / 2, (in.size.height + 1) / 2 });
    EACH_PIXEL (out.size, x, y)
        AT(out, x, y) = floor(oracle_bilinear(in, 2 * x + 0.5, 2 * y + 0.5, oracle_repeat) + 0.5);
    return out;
}

static double position_of(vf_tap tap)
{
    return tap.low + (double)tap.weight / VF_TAP_ONE;
}

oracle_image oracle_view(oracle_image in, const vf_tap *across, const vf_tap *down, vf_size size)
{
    const oracle_image out = oracle_new_image(size);
    EACH_PIXEL (size, x, y)
        AT(out, x, y) = floor(
            oracle_bilinear(in, position_of(across[x]), position_of(down[y]), oracle_repeat) + 0.5);
    return out;
}
