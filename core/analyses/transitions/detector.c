#include "core/analyses/transitions/detector.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/analyses/transitions/compare.h"

/* In grey levels: the least mean difference between two shots, and the most detail of a blank. */
static const double least_difference = 5, blank_detail = 0.4;
/* A fade of 8 frames from black to white has steps of so many grey levels. */
static const double fade_step = 32;
/* Beside a frame that has so many times its detail, one is in a dip, is faint, or has faded out. */
static const double dip_ratio = 1.5, faint_ratio = 3, faded_ratio = 10;
/* Mismatches: one that is a cut amid any motion, the least that can be a cut, and by how much that
 * must stand out from those around it. */
static const double sure_mismatch = 0.62, least_mismatch = 0.42, least_prominence = 0.17;
/* A fade or a passing body takes the next frame this much further from a faint one. */
static const double ramp_ratio = 1.25;
/* Frames that lie further apart show different scenes if their mismatch exceeds this. */
static const double scene_mismatch = 0.52;
/* Amid a blend, so much of the picture is halfway, and so much has the detail of a mix. It has at
 * most so many times that detail in all, where a change of light or a motion keeps 1.41. */
static const double least_halfway = 0.5, least_mixed = 0.65, most_mixed_detail = 1.25;
/* With so much halfway, it may have more. */
static const double sure_halfway = 0.75;

enum { FLASH_DECAY = 3 }; /* frames before it can pass for a fade */
enum { CONTEXT = 2 };     /* pairs on either side, from which a cut stands out */

typedef struct {
    vf_thumbnail thumbnail;
    bool is_measured, is_decided;
    double mismatch; /* with the frame before */
    vf_shot_change change;
} frame_state;

struct vf_shot_detector {
    int64_t added, count; /* the second, of those in sight */
    int64_t last_cut, blend_end;
    uint8_t *pixels, *scratch;
    int capacity, longest_flash;
    frame_state frames[];
};

vf_shot_detector *vf_shot_detector_open(vf_size thumbnail, int backlog, int longest_flash)
{
    const size_t capacity = (size_t)backlog + VF_LONGEST_BLEND + (size_t)longest_flash;
    vf_shot_detector *d = calloc(1, sizeof *d + capacity * sizeof *d->frames);
    if (!d)
        return NULL;
    d->capacity = (int)capacity;
    d->longest_flash = longest_flash;
    d->pixels = malloc(capacity * vf_area(thumbnail) + vf_mismatch_scratch_bytes(thumbnail));
    if (!d->pixels) {
        free(d);
        return NULL;
    }
    d->scratch = d->pixels + capacity * vf_area(thumbnail);
    return d;
}

void vf_shot_detector_close(vf_shot_detector *d)
{
    if (d)
        free(d->pixels);
    free(d);
}

void vf_shot_detector_add(vf_shot_detector *d, vf_planes thumbnails, int plane)
{
    const size_t at = (size_t)(d->added++ % d->capacity);
    d->frames[at] =
        (frame_state){ .thumbnail.pixels = d->pixels + at * vf_area(vf_size_of(thumbnails)) };
    vf_thumbnail_set(&d->frames[at].thumbnail, thumbnails, plane);
}

void vf_shot_detector_see(vf_shot_detector *d, int64_t last)
{
    d->count = MIN(last + 1, d->added);
}

/* NULL before the first frame and out of sight. */
static const vf_thumbnail *thumbnail_at(const vf_shot_detector *d, int64_t frame)
{
    return frame >= 0 && frame < d->count ? &d->frames[frame % d->capacity].thumbnail : NULL;
}

bool vf_is_blank_frame(const vf_shot_detector *d, int64_t frame)
{
    const vf_thumbnail *t = thumbnail_at(d, frame);
    return vf_mean_detail(t, vf_picture_box(t, t)) < blank_detail;
}

static double mismatch_of(const vf_shot_detector *d, const vf_thumbnail *a, const vf_thumbnail *b)
{
    const vf_rect box = vf_picture_box(a, b);
    return vf_mean_difference(a, b, box) < least_difference ? 0
                                                            : vf_mismatch(a, b, box, d->scratch);
}

static double mismatch_at(vf_shot_detector *d, int64_t frame)
{
    if (frame < 1 || frame >= d->count)
        return 0;
    frame_state *f = &d->frames[frame % d->capacity];
    if (!f->is_measured)
        f->mismatch = mismatch_of(d, thumbnail_at(d, frame - 1), &f->thumbnail);
    f->is_measured = true;
    return f->mismatch;
}

static bool is_faint(const vf_shot_detector *d, int64_t frame, double detail, double other_detail)
{
    return other_detail > faint_ratio * detail || !thumbnail_at(d, frame)->lit.width ||
           vf_is_blank_frame(d, frame);
}

/* Whether the frame beyond a picture is further still from a faint one. Without that frame, whether
 * the step is small. */
static bool is_ramp(const vf_thumbnail *faint, const vf_thumbnail *picture,
                    const vf_thumbnail *beyond)
{
    if (!beyond)
        return vf_mean_difference(faint, picture, vf_picture_box(faint, picture)) < fade_step;
    const vf_rect box = vf_picture_box(picture, beyond);
    return vf_mean_difference(faint, beyond, box) >
           ramp_ratio * vf_mean_difference(faint, picture, box);
}

static bool is_abrupt(vf_shot_detector *d, int64_t frame)
{
    const double mismatch = mismatch_at(d, frame);
    if (mismatch < least_mismatch)
        return false;
    const vf_thumbnail *a = thumbnail_at(d, frame - 1), *b = thumbnail_at(d, frame);
    const vf_rect box = vf_picture_box(a, b);
    const double before = vf_mean_detail(a, box), after = vf_mean_detail(b, box);
    if (fmax(before, after) < 2 * blank_detail)
        return false;
    if (before <= after && is_faint(d, frame - 1, before, after))
        return !is_ramp(a, b, thumbnail_at(d, frame + 1));
    if (after < before && is_faint(d, frame, after, before))
        return !is_ramp(b, a, thumbnail_at(d, frame - 2));
    double around = 0;
    for (int i = -CONTEXT; i <= CONTEXT; i++)
        around = fmax(around, i ? mismatch_at(d, frame + i) : 0);
    if (mismatch > around + least_prominence)
        return true;
    /* Amid fast motion, or among other cuts, the whole picture must be new. */
    return mismatch > sure_mismatch && vf_mean_difference(a, b, box) > (before + after) / 2;
}

/* Whether the same picture is on both sides of some frames that are brighter, or suddenly blank. */
static bool is_flash(vf_shot_detector *d, int64_t before, int64_t after)
{
    const vf_thumbnail *a = thumbnail_at(d, before), *b = thumbnail_at(d, after);
    if (!a || !b || vf_is_blank_frame(d, before) || vf_is_blank_frame(d, after))
        return false;
    const vf_rect box = vf_picture_box(a, b);
    const double usual = fmax(vf_mean_brightness(a, box), vf_mean_brightness(b, box));
    for (int64_t frame = before + 1; frame < after; frame++)
        if (vf_mean_brightness(thumbnail_at(d, frame), box) < usual + least_difference &&
            !(vf_is_blank_frame(d, frame) && is_abrupt(d, before + 1)))
            return false;
    return mismatch_of(d, a, b) < scene_mismatch;
}

static bool is_dip(const vf_shot_detector *d, int64_t frame)
{
    const vf_thumbnail *before = thumbnail_at(d, frame - 2), *after = thumbnail_at(d, frame + 1);
    if (!before || !after)
        return false;
    const vf_rect box = vf_picture_box(before, after);
    return vf_mean_detail(before, box) >
               dip_ratio * vf_mean_detail(thumbnail_at(d, frame - 1), box) &&
           vf_mean_detail(after, box) > dip_ratio * vf_mean_detail(thumbnail_at(d, frame), box);
}

static vf_shot_change decide(vf_shot_detector *d, int64_t frame)
{
    if (!is_abrupt(d, frame))
        return VF_CONTINUES;
    for (int length = 1; length <= d->longest_flash; length++)
        for (int64_t first = frame - length; first <= frame; first++)
            if (is_flash(d, first - 1, first + length))
                return VF_FLASH;
    return is_dip(d, frame) ? VF_DIP : VF_CUT;
}

vf_shot_change vf_change_at(vf_shot_detector *d, int64_t frame)
{
    if (frame >= d->count)
        return VF_CONTINUES;
    frame_state *f = &d->frames[frame % d->capacity];
    if (!f->is_decided)
        f->change = decide(d, frame);
    f->is_decided = true;
    return f->change;
}

typedef enum { NO_BLEND, FADES_OUT, BRINGS_PICTURE } blend_type;

/* A dissolve that swaps single pixels adds detail of its own. A change of light proves nothing. */
static bool is_surely_halfway(const vf_thumbnail *a, const vf_thumbnail *between,
                              const vf_thumbnail *b, vf_rect box)
{
    const double brightening = vf_mean_brightness(b, box) - vf_mean_brightness(a, box);
    return vf_halfway_share(a, between, b, box, (int)lround(brightening)) > sure_halfway;
}

/* In a blend, the frames on either side differ as shots do, and the middle one is a mix of them. */
static blend_type blend_around(const vf_shot_detector *d, int64_t middle, int reach)
{
    const vf_thumbnail *a = thumbnail_at(d, middle - reach), *m = thumbnail_at(d, middle),
                       *b = thumbnail_at(d, middle + reach);
    const vf_rect box = vf_picture_box(a, b);
    if (vf_mean_difference(a, b, box) < 2 * least_difference ||
        vf_halfway_share(a, m, b, box, 0) < least_halfway)
        return NO_BLEND;
    const double before = vf_mean_detail(a, box), after = vf_mean_detail(b, box);
    const bool from_blank = vf_is_blank_frame(d, middle - reach) || after > faded_ratio * before;
    const bool to_blank = vf_is_blank_frame(d, middle + reach) || before > faded_ratio * after;
    const double detail = 2 * vf_mean_detail(m, box) / hypot(before, after);
    if (from_blank && to_blank)
        return NO_BLEND;
    if (detail > most_mixed_detail ? from_blank || to_blank || !is_surely_halfway(a, m, b, box)
                                   : vf_mixed_share(a, m, b, box) < least_mixed)
        return NO_BLEND;
    if (from_blank || to_blank)
        return to_blank ? FADES_OUT : BRINGS_PICTURE;
    return vf_mismatch(a, b, box, d->scratch) > scene_mismatch ? BRINGS_PICTURE : NO_BLEND;
}

/* A flash that dies away looks like a fade from white. */
static bool has_flash(vf_shot_detector *d, int64_t middle, int reach)
{
    const int64_t first = middle - reach, last = middle + reach;
    for (int64_t frame = MAX(first - FLASH_DECAY + 1, 1); frame <= first; frame++)
        if (d->frames[frame % d->capacity].change == VF_FLASH)
            return true;
    return vf_change_at(d, last) == VF_FLASH;
}

/* The shortest span that shows a blend leaves out its faint ends, so it grows by half. */
static vf_blend_span span_around(vf_shot_detector *d, int64_t middle, int reach, blend_type type)
{
    const int before = vf_min(reach + reach / 2, VF_LONGEST_BLEND - reach);
    const vf_blend_span span = { MAX(middle - before, d->last_cut),
                                 middle + reach + (reach + 1) / 2,
                                 type == BRINGS_PICTURE ? middle : 0 };
    d->blend_end = span.boundary ? span.last : middle + reach;
    return span;
}

vf_blend_span vf_blend_at(vf_shot_detector *d, int64_t frame)
{
    static const int reaches[] = { 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, VF_LONGEST_BLEND / 2 };
    const vf_shot_change change = vf_change_at(d, frame);
    if (change == VF_DIP)
        return span_around(d, frame, 2, BRINGS_PICTURE);
    if (change == VF_CUT)
        d->last_cut = frame;
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches; i++) {
        const int64_t middle = frame - reaches[i];
        if (middle - reaches[i] < d->last_cut || middle <= d->blend_end)
            break;
        const blend_type type = blend_around(d, middle, reaches[i]);
        if (type != NO_BLEND && !has_flash(d, middle, reaches[i]))
            return span_around(d, middle, reaches[i], type);
    }
    return (vf_blend_span){ 0 };
}
