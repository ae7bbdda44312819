#include "core/train/augment.h"

#include "core/maths.h"
#include "core/train/random.h"

enum { COLOURS = 3, LEVELS = 256, DCT = 8 };

static bool happens(double probability, uint64_t *seed)
{
    return vf_random(seed, 0, 1) < probability;
}

/* The distance from an object's centre to an edge of the frame, which for most is far away. */
static double random_edge(double half_side, double probability, uint64_t *seed)
{
    return happens(probability, seed) ? half_side + vf_random(seed, -0.03, 0.1) : INFINITY;
}

vf_warp vf_random_warp(double aspect, uint64_t *seed)
{
    vf_warp warp = { 0 };
    warp.low.x = -random_edge(aspect / 2, 0.03, seed);
    warp.high.x = random_edge(aspect / 2, 0.03, seed);
    warp.low.y = -random_edge(0.5, 0.15, seed);
    warp.high.y = random_edge(0.5, 0.1, seed);
    if (happens(0.5, seed)) {
        warp.tilt = vf_random(seed, 0, 0.25);
        warp.widening = vf_random(seed, -0.1, 0.25);
        warp.lean = vf_random(seed, -0.05, 0.05);
    }
    return warp;
}

static double mirrored(double position, double low, double high)
{
    if (position < low)
        return 2 * low - position;
    return position > high ? 2 * high - position : position;
}

vf_point vf_unwarp(const vf_warp *warp, vf_point point)
{
    const double x = mirrored(point.x, warp->low.x, warp->high.x);
    const double y = mirrored(point.y, warp->low.y, warp->high.y);
    /* The limit keeps a wide margin away from the vanishing point. */
    const double size = 1 - 2 * warp->tilt * fmin(y, 1);
    return (vf_point){ (x + warp->lean * y) / (size * (1 + warp->widening)),
                       (y - warp->tilt / 2) / size };
}

static uint8_t *sample_at(vf_byte_planes frame, int colour, int x, int y)
{
    return vf_byte_row(frame, VF_RED + colour, y) + x;
}

static void add_to(uint8_t *sample, float change)
{
    *sample = (uint8_t)vf_clamp((int)((float)*sample + change + 0.5F), 0, LEVELS - 1);
}

static uint8_t luma_at(vf_byte_planes frame, int x, int y)
{
    return (uint8_t)((77 * *sample_at(frame, 0, x, y) + 150 * *sample_at(frame, 1, x, y) +
                      29 * *sample_at(frame, 2, x, y) + 128) >>
                     8);
}

static void brighten(vf_byte_planes frame, int x, int y, float change)
{
    for (int c = 0; c < COLOURS; c++)
        add_to(sample_at(frame, c, x, y), change);
}

/* 1 near a distance of 0, falling to 0 at a distance of 1. */
static float nearness(float distance, float steepness)
{
    return vf_minf(vf_maxf(steepness * (1 - distance), 0), 1);
}

/* Gives a random colour to what resembles a pixel near the middle and lies at about its level, such
 * as a coat. The shading stays. */
static void recolour(vf_byte_planes frame, uint64_t *seed)
{
    const float colour_reach = 70;
    const int from_x = (int)(frame.width * vf_random(seed, 0.44, 0.56));
    const int from_y = (int)(frame.height * vf_random(seed, 0.33, 0.62));
    const float row_reach = (float)(frame.height * vf_random(seed, 0.14, 0.3));
    const double lightness = vf_random(seed, 50, 235), saturation = vf_random(seed, 0, 50);
    float from[COLOURS], shift[COLOURS];
    for (int c = 0; c < COLOURS; c++) {
        from[c] = *sample_at(frame, c, from_x, from_y);
        shift[c] = (float)(lightness + saturation * vf_random(seed, -1, 1)) - from[c];
    }
    for (int y = 0; y < frame.height; y++) {
        const float row_share = nearness(fabsf((float)(y - from_y)) / row_reach, 6);
        for (int x = 0; x < frame.width && row_share > 0; x++) {
            float distance = 0;
            for (int c = 0; c < COLOURS; c++)
                distance = vf_maxf(distance, fabsf((float)*sample_at(frame, c, x, y) - from[c]));
            const float share = row_share * nearness(distance / colour_reach, 1.3F);
            for (int c = 0; c < COLOURS; c++)
                add_to(sample_at(frame, c, x, y), share * shift[c]);
        }
    }
}

/* Gamma, haze, gain and white balance. */
static void change_exposure(vf_byte_planes frame, uint64_t *seed)
{
    const double gamma = exp(vf_random(seed, -0.6, 0.4));
    const double black = fmax(0, vf_random(seed, -0.25, 0.25));
    const double gain = exp(vf_random(seed, -0.4, 0.4));
    for (int c = 0; c < COLOURS; c++) {
        const double range = (1 - black) * gain * exp(vf_random(seed, -0.08, 0.08));
        uint8_t curve[LEVELS];
        for (int i = 0; i < LEVELS; i++)
            curve[i] = (uint8_t)lrint(255 * fmin(black + range * pow(i / 255.0, gamma), 1));
        for (int y = 0; y < frame.height; y++) {
            uint8_t *row = sample_at(frame, c, 0, y);
            for (int x = 0; x < frame.width; x++)
                row[x] = curve[row[x]];
        }
    }
}

static void add_noise(vf_byte_planes frame, uint64_t *seed)
{
    const double most = vf_random(seed, 2, 10);
    for (int y = 0; y < frame.height; y++)
        for (int x = 0; x < frame.width; x++)
            brighten(frame, x, y, (float)vf_random(seed, -most, most));
}

typedef struct {
    float at[DCT][DCT];
} dct_block;

/* basis * block * the transpose of basis. */
static dct_block transformed(dct_block block, const dct_block *basis)
{
    for (int pass = 0; pass < 2; pass++) {
        dct_block out = { 0 };
        for (int i = 0; i < DCT; i++)
            for (int j = 0; j < DCT; j++)
                for (int k = 0; k < DCT; k++)
                    out.at[i][j] += basis->at[i][k] * block.at[j][k];
        block = out;
    }
    return block;
}

static void quantise_block(vf_byte_planes frame, int left, int top, const dct_block *forward,
                           const dct_block *inverse, float step)
{
    dct_block block;
    for (int y = 0; y < DCT; y++)
        for (int x = 0; x < DCT; x++)
            block.at[y][x] = luma_at(frame, left + x, top + y);
    dct_block errors = transformed(block, forward);
    for (int v = 0; v < DCT; v++)
        for (int u = 0; u < DCT; u++)
            errors.at[v][u] = -remainderf(errors.at[v][u], step * (float)(2 + u + v));
    errors = transformed(errors, inverse);
    for (int y = 0; y < DCT; y++)
        for (int x = 0; x < DCT; x++)
            brighten(frame, left + x, top + y, errors.at[y][x]);
}

/* Quantises the luma's DCT as a codec does, on a grid with a random origin. */
static void compress(vf_byte_planes frame, uint64_t *seed)
{
    dct_block forward, inverse;
    for (int u = 0; u < DCT; u++)
        for (int x = 0; x < DCT; x++)
            forward.at[u][x] = inverse.at[x][u] =
                (float)(sqrt((u ? 2.0 : 1.0) / DCT) * cos(M_PI * u * (x + 0.5) / DCT));
    const float step = (float)vf_random(seed, 2, 8);
    const int left = vf_random_below(seed, DCT), top = vf_random_below(seed, DCT);
    for (int y = top; y + DCT <= frame.height; y += DCT)
        for (int x = left; x + DCT <= frame.width; x += DCT)
            quantise_block(frame, x, y, &forward, &inverse, step);
}

void vf_augment(vf_byte_planes frame, uint64_t *seed)
{
    /* In the order of scene, camera and codec. */
    static const struct {
        void (*apply)(vf_byte_planes frame, uint64_t *seed);
        double probability;
    } changes[] = {
        { recolour, 0.35 }, { change_exposure, 0.5 }, { add_noise, 0.15 }, { compress, 0.15 }
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        if (happens(changes[i].probability, seed))
            changes[i].apply(frame, seed);
    for (int y = 0; y < frame.height; y++)
        for (int x = 0; x < frame.width; x++)
            vf_byte_row(frame, VF_GREY, y)[x] = luma_at(frame, x, y);
}
