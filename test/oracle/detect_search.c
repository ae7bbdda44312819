#include <math.h>

#include "test/oracle/detect.h"

typedef struct {
    const oracle_image *frame;
    const vf_model *model;
    double zoom;
    vf_size size, padding, area;
} scale;

/* Where a position along a scale's padded axis lies in an octave, to the nearest tap. */
static double in_octave(double position, int scaled, int frame, int octave)
{
    while (position < 0 || position > scaled - 1)
        position = position < 0 ? -position : 2 * (scaled - 1) - position;
    const double exact = (position + 0.5) * frame / scaled / pow(2, octave) - 0.5;
    return rint(exact * VF_TAP_ONE) / VF_TAP_ONE;
}

/* A sample at the centre of each square of the area, and of a border of squares around it. */
static oracle_image sampled(const scale *s, int plane, int side, int border)
{
    oracle_image in = s->frame[plane];
    const vf_size frame = in.size;
    int octave = 0;
    for (; s->model->antialias && s->zoom * side >= pow(2, octave + 1); octave++)
        in = oracle_octave(in);
    const oracle_image out = oracle_new_image(
        (vf_size){ s->area.width / side + 2 * border, s->area.height / side + 2 * border });
    EACH_PIXEL (out.size, i, j) {
        const double x = (i - border + 0.5) * side - 0.5 - s->padding.width;
        const double y = (j - border + 0.5) * side - 0.5 - s->padding.height;
        AT(out, i, j) =
            floor(0.5 + oracle_bilinear(in, in_octave(x, s->size.width, frame.width, octave),
                                        in_octave(y, s->size.height, frame.height, octave),
                                        oracle_repeat));
    }
    return out;
}

static void weigh(float *weights, int block, int cell, double sigma)
{
    for (int a = 0; a < block / cell; a++)
        for (int i = 0; i < block; i++)
            *weights++ = (float)(exp(-pow(i - block / 2.0, 2) / (2 * sigma * sigma)) *
                                 fmax(0, 1 - fabs((i + 0.5) / cell - 0.5 - a)));
}

static oracle_stack blocks_of(const scale *s)
{
    const vf_hog *hog = &s->model->hog;
    oracle_image picture[3];
    for (int c = 0; c < (hog->colour ? 3 : 1); c++)
        picture[c] = sampled(s, hog->colour ? VF_RED + c : VF_GREY, 1, 1);
    float across[VF_MAX_BLOCK_CELLS * VF_MAX_BLOCK], down[VF_MAX_BLOCK_CELLS * VF_MAX_BLOCK];
    weigh(across, hog->block.width, hog->cell.width, hog->sigma);
    weigh(down, hog->block.height, hog->cell.height, hog->sigma);
    return oracle_describe(picture, hog, across, down);
}

static oracle_stack channels_of(const scale *s)
{
    oracle_image colours[3];
    for (int c = 0; c < 3; c++)
        colours[c] = sampled(s, VF_RED + c, VF_SQUARE, 0);
    return oracle_channels(sampled(s, VF_GREY, 1, 1), colours);
}

static double svm_score(const vf_model *model, oracle_stack blocks, int left, int top)
{
    const vf_hog *hog = &model->hog;
    const float *weight = model->weights;
    double score = model->bias;
    for (int x = left; x + hog->block.width <= left + hog->window.width; x += hog->stride.width)
        for (int y = top; y + hog->block.height <= top + hog->window.height;
             y += hog->stride.height)
            for (int f = 0; f < blocks.count; f++)
                score +=
                    *weight++ * IN_STACK(blocks, f, x / hog->stride.width, y / hog->stride.height);
    return score;
}

/* The object keeps its shape about its centre, and is then cut to the frame. */
static vf_box box_of(const scale *s, int left, int top)
{
    const vf_box object = s->model->object;
    const vf_size frame = s->frame->size;
    const vf_point half = { object.width / 2.0, object.height / 2.0 };
    const double x = (half.x + object.x + left - s->padding.width) * frame.width / s->size.width;
    const double y = (half.y + object.y + top - s->padding.height) * frame.height / s->size.height;
    const vf_point low = { fmax(x - half.x * s->zoom, 0), fmax(y - half.y * s->zoom, 0) };
    return (vf_box){ (float)low.x, (float)low.y,
                     (float)(fmin(x + half.x * s->zoom, frame.width) - low.x),
                     (float)(fmin(y + half.y * s->zoom, frame.height) - low.y) };
}

/* The margin around the object, in whole strides. */
static int padding_of(int window, double object, int stride)
{
    return stride * (int)round((window - object) / 2 / stride);
}

int oracle_search(const oracle_image frame[VF_COLOUR_PLANES], const vf_model *model, double zoom,
                  vf_size stride, vf_detection *found, int count)
{
    const vf_size window = model->hog.window;
    const vf_size size = { (int)rint(frame->size.width / zoom),
                           (int)rint(frame->size.height / zoom) };
    const vf_size padding = { padding_of(window.width, model->object.width, stride.width),
                              padding_of(window.height, model->object.height, stride.height) };
    const vf_size area = { size.width + 2 * padding.width, size.height + 2 * padding.height };
    if ((float)size.width < model->object.width || (float)size.height < model->object.height ||
        area.width < window.width || area.height < window.height)
        return count;

    const scale s = { frame, model, zoom, size, padding, area };
    const oracle_stack blocks = blocks_of(&s);
    const oracle_stack channels = model->forest.count ? channels_of(&s) : blocks;
    for (int top = 0; top + window.height <= area.height; top += stride.height)
        for (int left = 0; left + window.width <= area.width; left += stride.width) {
            double score = svm_score(model, blocks, left, top);
            if (model->forest.count)
                score = oracle_rescore(channels, left / VF_SQUARE, top / VF_SQUARE, &model->forest,
                                       score);
            if (score != VF_NO_SCORE)
                found[count++] = (vf_detection){ box_of(&s, left, top), .score = (float)score };
        }
    return count;
}
