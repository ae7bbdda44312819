/* Tone mapping, which makes SDR BT.709 of HLG and PQ pictures. The curve is fixed, so a pixel's
 * result depends on no other pixel, frame or metadata. Light is counted in reference whites, which
 * are 203 cd/m2 (BT.2408).
 *
 * 1. Each of R', G' and B' becomes light. HLG is shown as on a display of 1000 cd/m2, with its
 *    system gamma of 1.2 applied to each channel.
 * 2. A matrix takes the light to BT.709's primaries.
 * 3. Each channel's SDR signal is x = light^(1 / 2.4), or 0 for negative light. Above the knee
 *    k = 2/3, it is 1 - (1 - k) exp((k - x) / (1 - k)). */
#ifndef VF_CORE_FRAME_TONE_H
#define VF_CORE_FRAME_TONE_H

#include "core/frame/picture.h"

enum {
    /* An HDR signal runs from 0 to 255, with so many bits of fraction. */
    VF_SIGNAL_BITS = 4,
    VF_SIGNAL_PEAK = 255 << VF_SIGNAL_BITS,
    /* Light is looked up by a float's exponent and so many bits of its mantissa. Outside these
     * exponents the SDR signal rounds to 0 or 255. */
    VF_LIGHT_BITS = 8,
    VF_LEAST_LIGHT_EXPONENT = -22,
    VF_MOST_LIGHT_EXPONENT = 4,
    VF_LIGHT_LEVELS = (VF_MOST_LIGHT_EXPONENT - VF_LEAST_LIGHT_EXPONENT) << VF_LIGHT_BITS,
};

/* By HDR signal. */
typedef struct {
    float light[VF_SIGNAL_PEAK + 1];  /* step 1 */
    uint8_t grey[VF_SIGNAL_PEAK + 1]; /* all three steps, for a pixel without colour */
} vf_transfer_tables;

typedef struct {
    vf_transfer_tables hlg, pq;
    uint8_t sdr[VF_LIGHT_LEVELS]; /* step 3, by vf_light_level() */
} vf_tone_tables;

/* What a stage needs for one picture. */
typedef struct {
    const vf_transfer_tables *transfer; /* NULL for no tone mapping */
    const uint8_t *sdr;
    float gamut[3][3]; /* step 2, with a row for each output */
} vf_tone_map;

void vf_tone_tables_fill(vf_tone_tables *tables);

/* For an HDR picture. Only takes addresses within the tables, which may be a device's. */
vf_tone_map vf_tone_map_for(const vf_picture *picture, const vf_tone_tables *tables);

#endif
