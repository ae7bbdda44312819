#include "core/frame/ingest.h"

/* BT.601's shares of red, green and blue in the 15 bits that OpenCV gives them. */
static const double grey_shares[3] = { 9798 / 32768.0, 19235 / 32768.0, 3735 / 32768.0 };

static const double luma_shares_of[][3] = {
    [VF_MATRIX_BT601] = { 0.299, 0.587, 0.114 },
    [VF_MATRIX_BT709] = { 0.2126, 0.7152, 0.0722 },
    [VF_MATRIX_BT2020] = { 0.2627, 0.6780, 0.0593 },
};

/* The share of red (0), green or blue in a plane. */
static double share_in(int plane, int colour)
{
    return plane == VF_GREY ? grey_shares[colour] : plane == VF_RED + colour;
}

/* For a channel of which `span` units make so much of white. */
static int weight_of(double of_white, int span)
{
    return (int)lround(255 * (of_white / span) * (1 << VF_WEIGHT_BITS));
}

/* Limits the values of black and white to what the weights can resolve. */
static int whole_sample(double value)
{
    const double limit = 1 << 24;
    return (int)lround(fmax(-limit, fmin(value, limit)));
}

/* From the sample value of black to that of white. */
static vf_channel_scale luma_scale(const vf_picture *picture)
{
    const int extra_bits = picture->depth - 8;
    int black = picture->full_range ? 0 : 16 << extra_bits;
    int white = picture->full_range ? (1 << picture->depth) - 1 : 235 << extra_bits;
    if (vf_range_in_use(picture->range)) {
        black = whole_sample(picture->range.low);
        white = vf_max(whole_sample(picture->range.high), black + 1);
    }
    return (vf_channel_scale){ black, white, black };
}

/* A chroma difference adds to its own colour, and takes from green what keeps Y the same. */
static double chroma_gain(vf_colour_matrix matrix, int plane, int colour)
{
    const double *luma_shares = luma_shares_of[matrix], share = luma_shares[colour];
    return 2 * (1 - share) *
           (share_in(plane, colour) - share_in(plane, 1) * share / luma_shares[1]);
}

static void weigh_chroma(vf_convert *stage, int first_plane)
{
    const vf_picture *picture = &stage->picture;
    const int top = (1 << picture->depth) - 1;
    const int span = picture->full_range ? top : 224 << (picture->depth - 8);
    stage->scales[1] = stage->scales[2] = (vf_channel_scale){ 0, top, 1 << (picture->depth - 1) };
    for (int plane = first_plane; plane < stage->planes; plane++) {
        stage->channels = 3;
        stage->weights[plane][1] = weight_of(chroma_gain(picture->matrix, plane, 2), span);
        stage->weights[plane][2] = weight_of(chroma_gain(picture->matrix, plane, 0), span);
    }
}

static void weigh_channels(vf_convert *stage)
{
    const vf_picture *picture = &stage->picture;
    const vf_channel_scale scale = luma_scale(picture);
    const bool rgb = picture->model == VF_MODEL_RGB;
    stage->channels = rgb ? 3 : 1;
    for (int c = 0; c < stage->channels; c++) {
        stage->scales[c] = scale;
        for (int plane = 0; plane < stage->planes; plane++)
            stage->weights[plane][c] =
                weight_of(rgb ? share_in(plane, c) : 1, scale.high - scale.low);
    }
    const bool grey_is_y = picture->matrix == VF_MATRIX_BT601 || vf_range_in_use(picture->range) ||
                           stage->tone.transfer;
    if (picture->model == VF_MODEL_YUV)
        weigh_chroma(stage, grey_is_y ? VF_RED : VF_GREY);
}

static size_t first_bytes(const vf_axis_filter *filter)
{
    return (size_t)filter->to * sizeof(int);
}

static size_t weight_bytes(const vf_axis_filter *filter)
{
    return (size_t)filter->to * (size_t)filter->taps * sizeof(uint16_t);
}

static void plan_filter(vf_axis_filter *filter, int from, int to, bool bilinear, vf_arena *arena)
{
    filter->from = from;
    filter->to = to;
    filter->bilinear = bilinear;
    filter->taps = bilinear ? 2 : vf_min(vf_divide_up(2 * vf_max(from, to), to), from);
    filter->first = vf_arena_mirror(arena, first_bytes(filter));
    filter->weights = vf_arena_mirror(arena, weight_bytes(filter));
}

static double triangle(double distance, double radius)
{
    return fmax(0, radius - fabs(distance));
}

/* Returns the first input of the output. Rounding the running sum makes the weights add up. */
static int weigh_inputs(const vf_axis_filter *filter, int output, uint16_t *weights)
{
    const double ratio = (double)filter->from / filter->to, radius = fmax(ratio, 1);
    const double centre = (output + 0.5) * ratio - 0.5;
    const int first = vf_clamp((int)floor(centre - radius) + 1, 0, filter->from - filter->taps);
    double total = 0, sum = 0;
    for (int t = 0; t < filter->taps; t++)
        total += triangle(first + t - centre, radius);
    long given = 0;
    for (int t = 0; t < filter->taps; t++) {
        sum += triangle(first + t - centre, radius);
        weights[t] = (uint16_t)(lround(sum / total * (1 << VF_FILTER_BITS)) - given);
        given += weights[t];
    }
    return first;
}

/* The same for the two nearest inputs. The place is rounded as OpenCV rounds it. */
static int weigh_neighbours(const vf_axis_filter *filter, int output, uint16_t *weights)
{
    const float centre = (float)((output + 0.5) * (1 / ((double)filter->to / filter->from)) - 0.5);
    const float first = floorf(centre);
    weights[1] = (uint16_t)lrintf((centre - first) * (1 << VF_BILINEAR_BITS));
    weights[0] = (uint16_t)((1 << VF_BILINEAR_BITS) - weights[1]);
    return (int)first;
}

static void start_filter(const vf_axis_filter *filter, vf_backend *be)
{
    int *first = filter->first.host;
    uint16_t *weights = filter->weights.host;
    for (int i = 0; i < filter->to; i++)
        first[i] = (filter->bilinear ? weigh_neighbours : weigh_inputs)(filter, i,
                                                                        weights + i * filter->taps);
    be->ops->upload(be, filter->first, first_bytes(filter));
    be->ops->upload(be, filter->weights, weight_bytes(filter));
}

static vf_filter on_device(const vf_axis_filter *filter)
{
    return (vf_filter){ filter->first.device, filter->weights.device, filter->taps };
}

void vf_ingest_plan(vf_ingest *ingest, const vf_geometry *geometry, const vf_framing *framing,
                    int planes, vf_arena *arena)
{
    const vf_size from = { geometry->crop.width, geometry->crop.height }, to = geometry->size;
    *ingest = (vf_ingest){ .crop = geometry->crop,
                           .planes = planes,
                           .resizes = !vf_same_size(from, to),
                           .tone_tables = vf_arena_mirror(arena, sizeof(vf_tone_tables)) };
    if (!ingest->resizes)
        return;
    ingest->cropped = vf_arena_byte_planes(arena, from, planes);
    plan_filter(&ingest->x, from.width, to.width, framing->bilinear, arena);
    plan_filter(&ingest->y, from.height, to.height, framing->bilinear, arena);
}

void vf_ingest_start(const vf_ingest *ingest, vf_backend *be)
{
    if (!ingest->resizes)
        return;
    start_filter(&ingest->x, be);
    start_filter(&ingest->y, be);
}

static vf_tone_map tone_map_for(vf_ingest *ingest, vf_backend *be, const vf_picture *picture)
{
    if (picture->transfer == VF_TRANSFER_SDR || vf_range_in_use(picture->range))
        return (vf_tone_map){ 0 };
    if (!ingest->has_tone_tables) {
        vf_tone_tables_fill(ingest->tone_tables.host);
        be->ops->upload(be, ingest->tone_tables, sizeof(vf_tone_tables));
        ingest->has_tone_tables = true;
    }
    return vf_tone_map_for(picture, ingest->tone_tables.device);
}

void vf_ingest_picture(vf_ingest *ingest, vf_backend *be, const vf_picture *picture,
                       vf_byte_planes out, int frame)
{
    out.data = vf_byte_row(out, frame * ingest->planes, 0);
    vf_convert convert = { .picture = *picture,
                           .planes = ingest->planes,
                           .crop = ingest->crop,
                           .out = ingest->resizes ? ingest->cropped : out,
                           .tone = tone_map_for(ingest, be, picture) };
    weigh_channels(&convert);
    be->frame->convert(be, &convert);
    if (!ingest->resizes)
        return;
    const vf_resize resize = { ingest->cropped, out, ingest->planes, on_device(&ingest->x),
                               on_device(&ingest->y) };
    (ingest->x.bilinear ? be->frame->bilinear : be->frame->resize)(be, &resize);
}
