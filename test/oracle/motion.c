#include <math.h>

#include "test/oracle/motion.h"

oracle_image oracle_downsample(const oracle_image *rgb, int span, int component)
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

oracle_image oracle_box_filter(oracle_image in, int radius, vf_box_filter_op op)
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
        if (op == VF_MEAN)
            AT(out, x, y) = round(sum / (double)vf_area(square));
        else
            AT(out, x, y) = op == VF_LARGEST ? largest : smallest;
    }
    return out;
}
