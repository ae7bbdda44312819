#include "test/support/source.h"

#include <math.h>
#include <stdlib.h>

#include "test/support/random.h"

uint8_t test_source_pixel(vf_size size, int frame, int x, int y)
{
    const double travel = frame + 0.4 * sin(frame * 2.3);
    const bool in_front = 3 * x > 2 * size.width && 2 * y > size.height;
    const double u = x - (in_front ? -1.1 : 0.8) * travel, v = y - 0.5 * travel;
    const double texture = 50 * sin(0.21 * u + 0.08 * v) + 40 * sin(0.26 * v - 0.05 * u) +
                           25 * sin(0.53 * u - 0.4 * v);
    const uint64_t index = (uint64_t)frame * vf_area(size) + (uint64_t)(y * size.width + x);
    return (uint8_t)(128 + texture + test_uniform(&(test_random){ index * index }, -6, 6));
}

static vf_status read_frame(vf_source *source, vf_frame *frame, vf_error *err)
{
    (void)err;
    test_source *synthetic = (test_source *)source;
    const int number = synthetic->read;
    *frame = (vf_frame){ 0 };
    if (number == synthetic->length)
        return VF_OK;

    const vf_size size = source->sizes_vary ? synthetic->sizes[number] : source->size;
    uint8_t *pixels = malloc(vf_area(size));
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            pixels[y * size.width + x] = test_source_pixel(size, number, x, y);
    *frame = (vf_frame){
        .stamp = { .input = "synthetic", .number = number, .time = number / source->fps },
        .picture = { .size = size,
                     .model = VF_MODEL_GREY,
                     .channels = { { pixels, size.width, 1 } },
                     .depth = 8,
                     .full_range = true },
        .bytes = vf_area(size),
        .owner = pixels
    };
    synthetic->read++;
    return VF_OK;
}

static void release(vf_source *source, vf_frame *frame)
{
    free(frame->owner);
    ((test_source *)source)->released++;
}

static void cancel(vf_source *source)
{
    (void)source;
}

void test_source_init(test_source *synthetic, vf_size size, int length)
{
    *synthetic = (test_source){ .source = { .size = size,
                                            .fps = 25,
                                            .selected_fps = 25,
                                            .read = read_frame,
                                            .release = release,
                                            .cancel = cancel },
                                .length = length };
}
