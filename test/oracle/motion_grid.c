#include <math.h>
#include <stdlib.h>

#include "test/oracle/motion.h"

oracle_image oracle_condense(const oracle_image *rgb, int span, int component)
{
    const vf_size size = rgb->size;
    const vf_size grid = { (size.width + span - 1) / span, (size.height + span - 1) / span };
    const oracle_image out = oracle_new_image(grid), pixels = oracle_new_image(grid);
    EACH_PIXEL (size, x, y) {
        const double red = AT(rgb[0], x, y), blue = AT(rgb[2], x, y);
        const double luma = 0.299 * red + 0.587 * AT(rgb[1], x, y) + 0.114 * blue;
        const double colour[] = { luma, 0.564 * (blue - luma), 0.713 * (red - luma) };
        AT(out, x / span, y / span) += colour[component];
        AT(pixels, x / span, y / span)++;
    }
    EACH_PIXEL (grid, x, y)
        AT(out, x, y) /= AT(pixels, x, y);
    return out;
}

oracle_image oracle_gather(oracle_image in, int radius, vf_gathering gathering)
{
    const oracle_image out = oracle_new_image(in.size);
    const vf_size square = { 2 * radius + 1, 2 * radius + 1 };
    EACH_PIXEL (in.size, x, y) {
        double sum = 0, largest = 0, smallest = 255;
        EACH_PIXEL (square, i, j) {
            const double value = oracle_pixel(in, x + i - radius, y + j - radius, oracle_repeat);
            sum += value;
            largest = value > largest ? value : largest;
            smallest = value < smallest ? value : smallest;
        }
        if (gathering == VF_MEAN)
            AT(out, x, y) = round(sum / (double)vf_area(square));
        else
            AT(out, x, y) = gathering == VF_LARGEST ? largest : smallest;
    }
    return out;
}

enum { POINTS = VF_ZONES * VF_ZONE_POINTS, DARK = 8 };

typedef struct {
    int x, y;
} place;

static place sample_point(int index, vf_size grid, int margin)
{
    const int column = index / VF_ZONE_POINTS % 3, row = index / VF_ZONE_POINTS / 3;
    const double x = column + fmod(index * 3091 / 4096.0, 1);
    const double y = row + fmod(index * 2335 / 4096.0, 1);
    return (place){ margin + (int)(x * (grid.width - 2 * margin) / 3),
                    margin + (int)(y * (grid.height - 2 * margin) / 3) };
}

static oracle_image detail_of(oracle_image in)
{
    const oracle_image out = oracle_new_image(in.size);
    EACH_PIXEL (in.size, x, y) {
        double around = 0;
        for (int reach = -3; reach <= 3; reach += 6)
            around += oracle_pixel(in, x + reach, y, oracle_repeat) +
                      oracle_pixel(in, x, y + reach, oracle_repeat);
        AT(out, x, y) = floor(oracle_limit(AT(in, x, y) - around / 4, -12, 12) + 0.5);
    }
    return out;
}

static double misfit_of(oracle_image seen, oracle_image usual, const place *points, int count,
                        place shift)
{
    double sum = 0;
    for (const place *p = points; p < points + count; p++)
        sum += fabs(AT(seen, p->x + shift.x, p->y + shift.y) - AT(usual, p->x, p->y));
    return sum;
}

/* From the detail of each. */
static place shift_between(oracle_image seen, oracle_image usual, const place *points)
{
    const place none = { 0, 0 };
    place best = none;
    double least = INFINITY;
    for (int y = -VF_SHAKE; y < VF_SHAKE; y++)
        for (int x = -VF_SHAKE; x < VF_SHAKE; x++) {
            const double misfit = misfit_of(seen, usual, points, POINTS, (place){ x, y });
            if (misfit < least) {
                least = misfit;
                best = (place){ x, y };
            }
        }
    int agreeing = 0;
    for (const place *zone = points; zone < points + POINTS; zone += VF_ZONE_POINTS)
        agreeing += 10 * misfit_of(seen, usual, zone, VF_ZONE_POINTS, best) <
                    9 * misfit_of(seen, usual, zone, VF_ZONE_POINTS, none);
    return agreeing > VF_ZONES / 2 ? best : none;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool is_alike(const oracle_image *seen, const oracle_image *usual, place p, place shift,
                     double gain)
{
    double off[VF_COMPONENTS];
    for (int i = 0; i < VF_COMPONENTS; i++)
        off[i] = fabs(AT(seen[i], p.x + shift.x, p.y + shift.y) -
                      oracle_relit(AT(usual[i], p.x, p.y), i, gain));
    return off[VF_Y] + 2 * (off[VF_CB] + off[VF_CR]) < 32;
}

vf_camera oracle_camera(const oracle_image *seen, const oracle_image *usual, double swing)
{
    const bool may_shake = seen->size.width >= 64 && seen->size.height >= 64;
    place points[POINTS], shift = { 0, 0 };
    for (int i = 0; i < POINTS; i++)
        points[i] = sample_point(i, seen->size, may_shake ? VF_SHAKE : 0);
    if (may_shake)
        shift = shift_between(detail_of(seen[VF_Y]), detail_of(usual[VF_Y]), points);

    double ratios[POINTS], light = 0;
    for (int i = 0; i < POINTS; i++) {
        const double before = AT(usual[VF_Y], points[i].x, points[i].y) + DARK;
        const double after = AT(seen[VF_Y], points[i].x + shift.x, points[i].y + shift.y) + DARK;
        ratios[i] = fmin(round(256 * after / before), 1023) / 256;
        light += floor(before) / POINTS;
    }
    qsort(ratios, POINTS, sizeof *ratios, ascending);
    const double gain = fmax(ratios[(POINTS - 1) / 2], 0.25);
    int alike = 0;
    for (int i = 0; i < POINTS; i++)
        alike += is_alike(seen, usual, points[i], shift, gain);
    swing = alike < POINTS / 3.0 ? 128 : oracle_limit(swing + (gain - 1) * light, -128, 128);
    return (vf_camera){ shift.x, shift.y, (float)gain, (float)swing };
}

double oracle_relit(double value, int component, double gain)
{
    if (component == VF_Y)
        return oracle_limit((value + DARK) * gain - DARK, 0, 255);
    return oracle_limit(value * gain, -128, 128);
}

oracle_image oracle_steadied(oracle_image seen, oracle_image usual, int component, vf_camera camera)
{
    const oracle_image out = oracle_new_image(seen.size);
    EACH_PIXEL (out.size, x, y) {
        const int u = x + camera.x, v = y + camera.y;
        if (u >= 0 && u < seen.size.width && v >= 0 && v < seen.size.height)
            AT(out, x, y) = AT(seen, u, v);
        else
            AT(out, x, y) = oracle_relit(AT(usual, x, y), component, camera.gain);
    }
    return out;
}
