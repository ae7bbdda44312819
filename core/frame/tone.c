#include "core/frame/tone.h"

#include <math.h>
#include <string.h>

static const double REFERENCE_WHITE = 203, HLG_PEAK = 1000, PQ_PEAK = 10000; /* cd/m2 */
static const double KNEE = 2.0 / 3;

/* From linear RGB to BT.709's, all with the white D65. */
static const float gamuts[][3][3] = {
    [VF_PRIMARIES_BT2020] = { { 1.660491F, -0.587641F, -0.072850F },
                              { -0.124550F, 1.132900F, -0.008349F },
                              { -0.018151F, -0.100579F, 1.118730F } },
    [VF_PRIMARIES_P3] = { { 1.224940F, -0.224940F, 0 },
                          { -0.042057F, 1.042057F, 0 },
                          { -0.019638F, -0.078636F, 1.098274F } },
    [VF_PRIMARIES_BT709] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
};

/* The constants of both curves are BT.2100's. */
static double hlg_light(double signal)
{
    const double a = 0.17883277, b = 1 - 4 * a, c = 0.5 - a * log(4 * a);
    const double scene = signal <= 0.5 ? signal * signal / 3 : (exp((signal - c) / a) + b) / 12;
    return pow(scene, 1.2) * HLG_PEAK / REFERENCE_WHITE;
}

static double pq_light(double signal)
{
    const double m1 = 2610.0 / 16384, m2 = 2523.0 / 32;
    const double c1 = 3424.0 / 4096, c2 = 2413.0 / 128, c3 = 2392.0 / 128;
    const double root = pow(signal, 1 / m2);
    return pow(fmax(root - c1, 0) / (c2 - c3 * root), 1 / m1) * PQ_PEAK / REFERENCE_WHITE;
}

static uint8_t sdr_of(double light)
{
    const double x = pow(light, 1 / 2.4);
    return (uint8_t)lround(255 * (x <= KNEE ? x : 1 - (1 - KNEE) * exp((KNEE - x) / (1 - KNEE))));
}

static void fill_transfer(vf_transfer_tables *tables, double (*light_of)(double signal))
{
    for (int signal = 0; signal <= VF_SIGNAL_PEAK; signal++) {
        const double light = light_of((double)signal / VF_SIGNAL_PEAK);
        tables->light[signal] = (float)light;
        tables->grey[signal] = sdr_of(light);
    }
}

void vf_tone_tables_fill(vf_tone_tables *tables)
{
    enum { IN_OCTAVE = 1 << VF_LIGHT_BITS };
    fill_transfer(&tables->hlg, hlg_light);
    fill_transfer(&tables->pq, pq_light);
    for (int level = 0; level < VF_LIGHT_LEVELS; level++)
        tables->sdr[level] = sdr_of(ldexp(1 + (level % IN_OCTAVE + 0.5) / IN_OCTAVE,
                                          VF_LEAST_LIGHT_EXPONENT + level / IN_OCTAVE));
}

vf_tone_map vf_tone_map_for(const vf_picture *picture, const vf_tone_tables *tables)
{
    vf_tone_map map = { .transfer =
                            picture->transfer == VF_TRANSFER_HLG ? &tables->hlg : &tables->pq,
                        .sdr = tables->sdr };
    memcpy(map.gamut, gamuts[picture->primaries], sizeof map.gamut);
    return map;
}
