#include "core/analyses/flow/numbers.h"

/* Cuts are judged on a thumbnail, where noise and blur have averaged out. */
enum { CUT_PIXELS = 1 << 14 };

/* A cut leaves this many grey levels unexplained on average, and this share of the detail. A change
 * of exposure does only the first, and noise in the dark only the second. Real cuts leave over 0.7
 * of the detail, and the fastest motion about half. */
static const double cut_brightness = 8, cut_detail = 0.6;

/* A fade begins or ends with a plain or black frame, which explains none of its neighbour's detail.
 * That neighbour is faint, though, while a picture that is cut to has pixels that differ starkly.
 */
static const double blank_ratio = 3, blank_share = 0.02, stark_share = 0.005;

int vf_cut_level(vf_size size)
{
    int level = 0;
    while (vf_area(vf_level_size(size, level)) > CUT_PIXELS)
        level++;
    return level;
}

static vf_size thumbnail_size(const vf_layout *layout)
{
    return vf_level_size(layout->size, vf_cut_level(layout->size));
}

static size_t flow_bytes(const vf_layout *layout, int pairs)
{
    return (size_t)(pairs * layout->areas.count * layout->size.height) * sizeof(vf_flow_sums);
}

static size_t match_bytes(const vf_layout *layout, int pairs)
{
    return (size_t)(pairs * thumbnail_size(layout).height) * sizeof(vf_match_sums);
}

vf_flow_tally vf_flow_tally_plan(const vf_layout *layout, vf_arena *arena)
{
    const vf_mirror flow = vf_arena_mirror(arena, flow_bytes(layout, layout->batch));
    return (vf_flow_tally){ flow, vf_arena_mirror(arena, match_bytes(layout, layout->batch)) };
}

void vf_flow_tally_take(vf_flow_tally tally, const vf_layout *layout, vf_backend *be,
                        const vf_pyramid *pyramid, vf_pairs pairs, vf_zoomed forward)
{
    const vf_areas *areas = &layout->areas;
    const int level = vf_cut_level(layout->size);
    const float span = (float)(1 << level);
    const vf_zoomed shrunk = { forward.flow, forward.x / span, forward.y / span };
    be->field->measure(be, &(vf_measure){ forward, layout->size, pairs.count, areas->masks.device,
                                          areas->count, tally.flow.device });
    be->field->match(be, &(vf_match){ shrunk, pairs, pyramid->at[level], tally.match.device });
    be->ops->download(be, tally.flow, flow_bytes(layout, pairs.count));
    be->ops->download(be, tally.match, match_bytes(layout, pairs.count));
}

static vf_flow_numbers numbers_of(const vf_flow_sums *rows, int height, size_t pixels)
{
    vf_flow_numbers total = { 0 };
    for (int y = 0; y < height; y++) {
        total.mean_u += rows[y].u;
        total.mean_v += rows[y].v;
        total.mean += rows[y].length;
        total.max = rows[y].longest > total.max ? rows[y].longest : total.max;
    }
    const double count = pixels ? (double)pixels : 1;
    return (vf_flow_numbers){ total.mean_u / count, total.mean_v / count, total.mean / count,
                              total.max };
}

static bool is_cut(const vf_match_sums *rows, vf_size size)
{
    double brightness = 0, detail = 0, first = 0, second = 0, lit = 0, shared = 0, stark = 0;
    for (int y = 0; y < size.height; y++) {
        brightness += rows[y].brightness;
        detail += rows[y].detail;
        first += rows[y].first;
        second += rows[y].second;
        lit += rows[y].lit;
        shared += rows[y].shared;
        stark += rows[y].stark;
    }
    /* Black bars are no part of the picture, but the dark around a small bright thing is. */
    const double area = (double)vf_area(size), picture = lit >= area / 16 ? lit : area;
    const bool one_is_blank = first > blank_ratio * second || second > blank_ratio * first ||
                              shared < blank_share * picture;
    if (one_is_blank && stark < stark_share * picture)
        return false;
    return brightness > cut_brightness * picture && detail > cut_detail * (first + second);
}

void vf_flow_tally_read(vf_flow_tally tally, const vf_layout *layout, int pair,
                        vf_flow_result *result)
{
    const vf_areas *areas = &layout->areas;
    const int height = layout->size.height;
    const vf_flow_sums *rows = (vf_flow_sums *)tally.flow.host + pair * areas->count * height;
    result->whole = numbers_of(rows, height, areas->pixels[0]);
    for (int area = 1; area < areas->count; area++)
        result->regions[area - 1] = numbers_of(rows + area * height, height, areas->pixels[area]);

    const vf_size thumbnail = thumbnail_size(layout);
    result->cut = is_cut((vf_match_sums *)tally.match.host + pair * thumbnail.height, thumbnail);
}
