#include "test/oracle/frame.h"

#include <math.h>
#include <string.h>

#include "test/oracle/tone.h"

static double round_half_up(double value)
{
    return floor(value + 0.5);
}

/* A channel's value at a pixel of the displayed picture. */
static double sample_at(const vf_picture *picture, int channel, int x, int y)
{
    const vf_orientation turn = picture->orientation;
    const vf_size stored = picture->size;
    if (turn.flip_x)
        x = (turn.transpose ? stored.height : stored.width) - 1 - x;
    if (turn.flip_y)
        y = (turn.transpose ? stored.width : stored.height) - 1 - y;
    const int column = (turn.transpose ? y : x) >> (channel ? picture->chroma_shift_x : 0);
    const int row = (turn.transpose ? x : y) >> (channel ? picture->chroma_shift_y : 0);

    const vf_channel samples = picture->channels[channel];
    const uint8_t *address = samples.data + row * samples.pitch + column * samples.step;
    if (picture->depth == 8)
        return *address;
    uint16_t word;
    memcpy(&word, address, sizeof word);
    return word >> picture->shift;
}

oracle_image oracle_convert(const vf_convert *stage, int plane)
{
    const vf_rect crop = stage->crop;
    const oracle_image out = oracle_new_image((vf_size){ crop.width, crop.height });
    EACH_PIXEL (out.size, x, y) {
        double sum = 0;
        for (int c = 0; c < stage->channels; c++) {
            const vf_channel_scale scale = stage->scales[c];
            const double sample = sample_at(&stage->picture, c, crop.x + x, crop.y + y);
            sum += stage->weights[plane][c] *
                   (oracle_limit(sample, scale.low, scale.high) - scale.zero);
        }
        AT(out, x, y) = oracle_limit(round_half_up(ldexp(sum, -VF_WEIGHT_BITS)), 0, 255);
    }
    return out;
}

static double weight_of(vf_filter filter, int output, int tap)
{
    return ldexp(filter.weights[output * filter.taps + tap], -VF_FILTER_BITS);
}

oracle_image oracle_resize(oracle_image in, vf_size size, vf_filter across, vf_filter down)
{
    const oracle_image columns = oracle_new_image((vf_size){ in.size.width, size.height });
    EACH_PIXEL (columns.size, x, y) {
        double sum = 0;
        for (int t = 0; t < down.taps; t++)
            sum += weight_of(down, y, t) * AT(in, x, down.first[y] + t);
        AT(columns, x, y) = round_half_up(256 * sum) / 256;
    }
    const oracle_image out = oracle_new_image(size);
    EACH_PIXEL (size, x, y) {
        double sum = 0;
        for (int t = 0; t < across.taps; t++)
            sum += weight_of(across, x, t) * AT(columns, across.first[x] + t, y);
        AT(out, x, y) = round_half_up(sum);
    }
    return out;
}

oracle_image oracle_shrink(oracle_image in, int level)
{
    const int side = 1 << level;
    const vf_size block = { side, side };
    const oracle_image out =
        oracle_new_image((vf_size){ in.size.width < side ? 1 : in.size.width / side,
                                    in.size.height < side ? 1 : in.size.height / side });
    EACH_PIXEL (out.size, x, y)
        EACH_PIXEL (block, i, j)
            AT(out, x, y) +=
                oracle_pixel(in, x * side + i, y * side + j, oracle_repeat) / side / side;
    return out;
}

/* The shares of red and of blue in luma, as the ITU-R recommendations give them. */
static const struct shares {
    double red, blue;
} shares_of[] = {
    [VF_MATRIX_BT601] = { 0.299, 0.114 },
    [VF_MATRIX_BT709] = { 0.2126, 0.0722 },
    [VF_MATRIX_BT2020] = { 0.2627, 0.0593 },
};

static double bt601_luma(double red, double green, double blue)
{
    const struct shares k = shares_of[VF_MATRIX_BT601];
    return k.red * red + (1 - k.red - k.blue) * green + k.blue * blue;
}

/* From 0 for black to 1 for white, and no further. */
static double brightness(const vf_picture *picture, double sample, vf_range range)
{
    if (range.low < range.high)
        return oracle_limit((sample - range.low) / (range.high - range.low), 0, 1);
    if (picture->full_range)
        return sample / (ldexp(1, picture->depth) - 1);
    return oracle_limit((ldexp(sample, 8 - picture->depth) - 16) / 219, 0, 1);
}

/* From -1/2 to 1/2. */
static double colour_difference(const vf_picture *picture, double sample)
{
    const double span =
        picture->full_range ? ldexp(1, picture->depth) - 1 : ldexp(224, picture->depth - 8);
    return (sample - ldexp(1, picture->depth - 1)) / span;
}

typedef struct {
    double red, green, blue;
} colour;

/* Not limited to what a screen can show. */
static colour colour_at(const vf_picture *picture, int x, int y, vf_range range)
{
    const double first = brightness(picture, sample_at(picture, 0, x, y), range);
    if (picture->model == VF_MODEL_GREY)
        return (colour){ first, first, first };
    if (picture->model == VF_MODEL_RGB)
        return (colour){ first, brightness(picture, sample_at(picture, 1, x, y), range),
                         brightness(picture, sample_at(picture, 2, x, y), range) };

    const struct shares k = shares_of[picture->matrix];
    const double cb = colour_difference(picture, sample_at(picture, 1, x, y));
    const double cr = colour_difference(picture, sample_at(picture, 2, x, y));
    const double red = first + 2 * (1 - k.red) * cr, blue = first + 2 * (1 - k.blue) * cb;
    return (colour){ red, (first - k.red * red - k.blue * blue) / (1 - k.red - k.blue), blue };
}

static double plane_at(const vf_picture *picture, int plane, int x, int y, vf_range range)
{
    const colour c = colour_at(picture, x, y, range);
    if (plane != VF_GREY)
        return plane == VF_RED ? c.red : plane == VF_GREEN ? c.green : c.blue;
    if (picture->model == VF_MODEL_YUV && range.low < range.high)
        return brightness(picture, sample_at(picture, 0, x, y), range);
    return bt601_luma(c.red, c.green, c.blue);
}

oracle_image oracle_ingest(const vf_picture *picture, vf_rect crop, vf_range input_range, int plane)
{
    const oracle_image out = oracle_new_image((vf_size){ crop.width, crop.height });
    EACH_PIXEL (out.size, x, y)
        AT(out, x, y) =
            255 * oracle_limit(plane_at(picture, plane, crop.x + x, crop.y + y, input_range), 0, 1);
    return out;
}

static double hdr_plane_at(const vf_picture *picture, int plane, int x, int y, double error)
{
    const colour c = colour_at(picture, x, y, (vf_range){ 0 });
    const double signals[3] = { oracle_limit(c.red, 0, 1), oracle_limit(c.green, 0, 1),
                                oracle_limit(c.blue, 0, 1) };
    if (plane != VF_GREY)
        return oracle_sdr_colour(picture->transfer, picture->primaries, signals, plane - VF_RED,
                                 error);
    const double luma = picture->model == VF_MODEL_RGB
                            ? bt601_luma(c.red, c.green, c.blue)
                            : brightness(picture, sample_at(picture, 0, x, y), (vf_range){ 0 });
    return oracle_sdr_grey(picture->transfer, luma + error);
}

oracle_image oracle_ingest_hdr(const vf_picture *picture, vf_rect crop, int plane, double error)
{
    const oracle_image out = oracle_new_image((vf_size){ crop.width, crop.height });
    EACH_PIXEL (out.size, x, y)
        AT(out, x, y) = 255 * hdr_plane_at(picture, plane, crop.x + x, crop.y + y, error);
    return out;
}

/* Resizes the rows, and gives them as columns. The part of a triangle past the edge is left out. */
static oracle_image resize_and_transpose(oracle_image in, int length, bool widened)
{
    const double ratio = (double)in.size.width / length, radius = widened ? fmax(ratio, 1) : 1;
    const oracle_image out = oracle_new_image((vf_size){ in.size.height, length });
    EACH_PIXEL (out.size, row, at) {
        double sum = 0, total = 0;
        for (int x = 0; x < in.size.width; x++) {
            const double weight = 1 - fabs(x + 0.5 - (at + 0.5) * ratio) / radius;
            if (weight > 0) {
                sum += weight * AT(in, x, row);
                total += weight;
            }
        }
        AT(out, row, at) = sum / total;
    }
    return out;
}

oracle_image oracle_triangle_resize(oracle_image in, vf_size size, bool widened)
{
    return resize_and_transpose(resize_and_transpose(in, size.width, widened), size.height,
                                widened);
}
