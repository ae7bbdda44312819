#include "test/oracle/image.h"

#include <math.h>
#include <stdlib.h>

static struct block {
    struct block *older;
    double values[];
} * newest;

oracle_image oracle_new_image(vf_size size)
{
    struct block *block = calloc(1, sizeof *block + vf_area(size) * sizeof(double));
    if (!block)
        abort();
    block->older = newest;
    newest = block;
    return (oracle_image){ size, block->values };
}

oracle_flow oracle_new_flow(vf_size size)
{
    return (oracle_flow){ oracle_new_image(size), oracle_new_image(size) };
}

oracle_flow oracle_flow_from(const float *vectors, vf_size size)
{
    const oracle_flow flow = oracle_new_flow(size);
    EACH_PIXEL (size, x, y) {
        AT(flow.u, x, y) = *vectors++;
        AT(flow.v, x, y) = *vectors++;
    }
    return flow;
}

void oracle_free_images(void)
{
    while (newest) {
        struct block *older = newest->older;
        free(newest);
        newest = older;
    }
}

int oracle_repeat(int index, int count)
{
    return index < 0 ? 0 : index >= count ? count - 1 : index;
}

int oracle_mirror(int index, int count)
{
    while (index < 0 || index >= count)
        index = index < 0 ? -1 - index : 2 * count - 1 - index;
    return index;
}

double oracle_pixel(oracle_image image, int x, int y, oracle_border *border)
{
    return AT(image, border(x, image.size.width), border(y, image.size.height));
}

double oracle_bilinear(oracle_image image, double x, double y, oracle_border *border)
{
    const int left = (int)floor(x), top = (int)floor(y);
    double sum = 0;
    for (int j = top; j <= top + 1; j++)
        for (int i = left; i <= left + 1; i++)
            sum += (1 - fabs(x - i)) * (1 - fabs(y - j)) * oracle_pixel(image, i, j, border);
    return sum;
}

double oracle_limit(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

oracle_image oracle_distances(oracle_flow a, oracle_flow b)
{
    const oracle_image out = oracle_new_image(a.u.size);
    EACH_PIXEL (out.size, x, y)
        AT(out, x, y) = hypot(AT(a.u, x, y) - AT(b.u, x, y), AT(a.v, x, y) - AT(b.v, x, y));
    return out;
}

double oracle_largest(oracle_image image)
{
    double largest = -INFINITY;
    EACH_PIXEL (image.size, x, y)
        if (isnan(AT(image, x, y)) || AT(image, x, y) > largest)
            largest = AT(image, x, y);
    return largest;
}

double oracle_mean(oracle_image image)
{
    double sum = 0;
    EACH_PIXEL (image.size, x, y)
        sum += AT(image, x, y);
    return sum / (double)vf_area(image.size);
}

double oracle_share_within(oracle_image image, double limit)
{
    double count = 0;
    EACH_PIXEL (image.size, x, y)
        count += AT(image, x, y) <= limit;
    return count / (double)vf_area(image.size);
}
