#include "core/analyses/detect/search.h"

#include <string.h>

/* A block's pixel i counts for a cell by a Gaussian over the block and a triangle over the cell. */
static void weigh_pixels(float *weights, int block, int cell, double sigma)
{
    for (int c = 0; c < block / cell; c++) {
        for (int i = 0; i < block; i++) {
            const double off_centre = (i - block / 2.0) / sigma;
            const double nearness = fmax(0, 1 - fabs((i + 0.5) / cell - 0.5 - c));
            weights[c * block + i] = (float)(exp(-off_centre * off_centre / 2) * nearness);
        }
    }
}

/* From the model's order to the score stage's. */
static void arrange_weights(float *arranged, const vf_model *model)
{
    const vf_size span = vf_hog_blocks(&model->hog, model->hog.window);
    const int features = vf_hog_block_features(&model->hog);
    const float *weight = model->weights;
    for (int i = 0; i < span.width; i++)
        for (int j = 0; j < span.height; j++)
            for (int f = 0; f < features; f++)
                arranged[(j * features + f) * span.width + i] = *weight++;
}

static void *copied(vf_arena *tables, const void *from, size_t bytes)
{
    const vf_mirror copy = vf_arena_mirror(tables, bytes);
    if (copy.host && bytes)
        memcpy(copy.host, from, bytes);
    return copy.device;
}

static void lay_out_model(vf_search *search, vf_arena *tables)
{
    const vf_model *model = search->model;
    const vf_hog *hog = &model->hog;
    const size_t block_weights = sizeof(float[VF_MAX_BLOCK_CELLS][VF_MAX_BLOCK]);
    const vf_mirror across = vf_arena_mirror(tables, block_weights);
    const vf_mirror down = vf_arena_mirror(tables, block_weights);
    const vf_mirror weights = vf_arena_mirror(tables, (size_t)vf_hog_features(hog) * sizeof(float));
    if (weights.host) {
        weigh_pixels(across.host, hog->block.width, hog->cell.width, hog->sigma);
        weigh_pixels(down.host, hog->block.height, hog->cell.height, hog->sigma);
        arrange_weights(weights.host, model);
    }
    search->across = across.device;
    search->down = down.device;
    search->weights = weights.device;

    const size_t trees = (size_t)model->forest.count;
    search->forest = model->forest;
    search->forest.trees = copied(tables, model->forest.trees, trees * sizeof(vf_tree));
    search->forest.floors =
        copied(tables, model->forest.floors, trees / VF_TREE_GROUP * sizeof(int));
}

/* How many scales the pass from `first` on has. */
static int pass_length(const vf_search *search, int first)
{
    int count = 1;
    for (size_t pixels = vf_area(vf_scale_area(search, first));
         count < VF_MAX_PASS_SCALES && first + count < search->scale_count; count++) {
        pixels += vf_area(vf_scale_area(search, first + count));
        if (pixels > search->pass_pixels)
            break;
    }
    return count;
}

typedef struct {
    size_t scratch_bytes, windows; /* the most that a pass has */
} pass_needs;

/* Fills the tables, or only measures them while the search has no memory. */
static pass_needs lay_out(vf_search *search)
{
    vf_arena tables = { .blocks = search->tables };
    vf_scale *scales = vf_arena_mirror(&tables, (size_t)search->scale_count * sizeof *scales).host;
    lay_out_model(search, &tables);
    pass_needs most = { 0 };
    search->window_count = 0;
    for (int i = 0; i < search->scale_count;) {
        vf_arena scratch = { .blocks.device = search->scratch };
        const size_t earlier_windows = search->window_count;
        for (const int end = i + pass_length(search, i); i < end; i++) {
            vf_scale scale = vf_scale_lay_out(search, i, &tables, &scratch);
            scale.first_window = search->window_count;
            search->window_count += vf_area(scale.windows);
            search->octave_count = vf_max(search->octave_count,
                                          1 + vf_max(scale.picture.octave, scale.colours.octave));
            if (scales)
                scales[i] = scale;
        }
        if (scratch.device_bytes > most.scratch_bytes)
            most.scratch_bytes = scratch.device_bytes;
        if (search->window_count - earlier_windows > most.windows)
            most.windows = search->window_count - earlier_windows;
    }
    search->table_bytes = tables.device_bytes;
    return most;
}

static bool uses_colour(const vf_model *model)
{
    return model->hog.colour || model->forest.count;
}

void vf_search_plan(vf_search *search, const vf_model *model, vf_size frame, vf_search_range range,
                    vf_arena *arena)
{
    *search = (vf_search){ .model = model, .frame = frame, .pass_pixels = range.pass_pixels };
    vf_scales_choose(search, range);
    const pass_needs most = lay_out(search);
    search->tables = vf_arena_mirror(arena, search->table_bytes);
    search->scratch = vf_arena_device(arena, most.scratch_bytes);
    if (model->forest.count)
        search->candidates = vf_arena_device(arena, (most.windows + 1) * sizeof(unsigned));
    for (int i = 1; i < search->octave_count; i++)
        search->octaves[i] = vf_arena_byte_planes(arena, vf_octave_size(frame, i),
                                                  uses_colour(model) ? VF_COLOUR_PLANES : 1);
}

void vf_search_start(vf_search *search, vf_backend *be)
{
    lay_out(search);
    be->ops->upload(be, search->tables, search->table_bytes);
}

void vf_search_begin(vf_search *search, vf_backend *be, vf_byte_planes frame)
{
    const int planes = uses_colour(search->model) ? VF_COLOUR_PLANES : 1;
    search->octaves[0] = frame;
    for (int i = 1; i < search->octave_count; i++)
        be->detect->octave(be, &(vf_octave){ search->octaves[i - 1], search->octaves[i], planes });
}

static vf_size divided(vf_size size, vf_size by)
{
    return (vf_size){ size.width / by.width, size.height / by.height };
}

vf_scales vf_search_pass(const vf_search *search, vf_backend *be, int first, float *scores)
{
    const vf_hog *hog = &search->model->hog;
    const vf_scales scales = { (const vf_scale *)search->tables.device + first,
                               (const vf_scale *)search->tables.host + first,
                               pass_length(search, first) };
    vf_zoom zoom = { .scales = scales };
    memcpy(zoom.octaves, search->octaves, sizeof zoom.octaves);
    be->detect->zoom(be, &zoom);
    be->detect->describe(be, &(vf_describe){ scales, *hog, search->across, search->down });
    be->detect->score(be,
                      &(vf_score){ scales, vf_hog_blocks(hog, hog->window),
                                   divided(search->stride, hog->stride), vf_hog_block_features(hog),
                                   search->weights, search->model->bias, scores });
    if (search->forest.count) {
        const vf_size square = { VF_SQUARE, VF_SQUARE };
        be->detect->channels(be, &(vf_channels){ scales });
        be->detect->rescore(be, &(vf_rescore){ scales, divided(hog->window, square),
                                               divided(search->stride, square), search->forest,
                                               scores, search->candidates });
    }
    return scales;
}

void vf_search_run(vf_search *search, vf_backend *be, vf_byte_planes frame, float *scores)
{
    vf_search_begin(search, be, frame);
    for (int first = 0; first < search->scale_count;)
        first += vf_search_pass(search, be, first, scores).count;
}
