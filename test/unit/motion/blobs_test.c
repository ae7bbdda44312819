#include <string.h>

#include "core/analyses/motion/blobs.h"
#include "test/oracle/image.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { SIDE = 40, CELLS = SIDE * SIDE, MOST_SPAN = 3, AREAS = 2 };
enum { PAUSED = VF_CELL_IN_MASK | VF_CELL_CHANGED_LATELY, MOVING = PAUSED | VF_CELL_CHANGING };

/* At the highest sensitivity, a blob has at least this many cells. */
enum { LEAST_CELLS = 4 };

typedef struct {
    vf_size grid, size;
    int span;
    vf_camera camera;
    uint8_t cells[CELLS];
    vf_rect region, ignored; /* in pixels */
} scene;

typedef struct {
    uint8_t mask[CELLS];
    vf_rect boxes[CELLS];
    size_t box_count;
    vf_motion_numbers numbers[AREAS];
} findings;

static bool holds(vf_rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

static bool in_area(const scene *s, int area, int x, int y)
{
    return !holds(s->ignored, x, y) && (!area || holds(s->region, x, y));
}

static findings find(const scene *s)
{
    static uint8_t inside[AREAS * CELLS * MOST_SPAN * MOST_SPAN];
    const vf_settings settings = { .regions.count = s->region.width > 0,
                                   .ignored.count = s->ignored.width > 0 };
    vf_layout layout = { &settings, .size = s->size, .areas.count = 1 + settings.regions.count };
    uint8_t *next = inside;
    for (int area = 0; area < layout.areas.count; area++)
        EACH_PIXEL (s->size, x, y)
            layout.areas.pixels[area] += *next++ = in_area(s, area, x, y);
    if (settings.regions.count || settings.ignored.count)
        layout.areas.masks.host = inside;

    vf_blobs *blobs = vf_blobs_open(&layout, s->grid, s->span, 1, false);
    ck_assert_ptr_nonnull(blobs);
    findings f = { 0 };
    uint8_t earlier[CELLS]; /* a frame that must leave no trace */
    memset(earlier, MOVING, sizeof earlier);
    vf_blobs_find(blobs, (vf_stamp){ 0 }, earlier, (vf_camera){ 0 }, f.mask, f.boxes);
    const vf_motion_result result =
        vf_blobs_find(blobs, (vf_stamp){ 0 }, s->cells, s->camera, f.mask, f.boxes);
    ck_assert_uint_le(result.box_count, vf_blobs_most(blobs));
    vf_blobs_close(blobs);
    f.box_count = result.box_count;
    memcpy(f.numbers, result.numbers, sizeof f.numbers);
    return f;
}

/* Rows of one width: # moves, p has paused, s stands still, r is restless and - only differs. */
static findings find_in(int width, const char *drawing)
{
    static const char signs[] = ".#psr-";
    static const uint8_t meanings[] = { 0,
                                        MOVING,
                                        PAUSED,
                                        VF_CELL_IN_MASK,
                                        MOVING | VF_MOST_RESTLESS << VF_CELL_RESTLESS_SHIFT,
                                        VF_CELL_DIFFERS };
    const vf_size size = { width, (int)strlen(drawing) / width };
    scene s = { size, size, .span = 1 };
    for (int i = 0; drawing[i]; i++)
        s.cells[i] = meanings[strchr(signs, drawing[i]) - signs];
    return find(&s);
}

START_TEST(cells_that_touch_at_a_corner_are_one_blob)
{
    const findings f = find_in(6, "#...#."
                                  ".#.#.."
                                  "..#..#");
    ck_assert_uint_eq(f.box_count, 1);
    ck_assert_mem_eq(f.boxes, (&(vf_rect){ 0, 0, 5, 3 }), sizeof(vf_rect));
    ck_assert_double_eq(f.numbers->share, 5.0 / 18);
}
END_TEST

START_TEST(what_pauses_stays_in_the_mask_without_motion)
{
    ck_assert(find_in(4, "###s").numbers->has_motion);
    const findings paused = find_in(4, "##ps");
    ck_assert(paused.box_count == 1 && !paused.numbers->has_motion);
    ck_assert_uint_eq(find_in(4, "ppss").box_count, 0);
}
END_TEST

START_TEST(small_blobs_do_not_count_least_of_all_in_restless_places)
{
    ck_assert_uint_eq(find_in(8, "###.####").box_count, 1);
    ck_assert_uint_eq(find_in(8, "rrrrrrrr").box_count, 0);
}
END_TEST

START_TEST(a_gap_is_filled_if_all_of_it_differs_and_one_blob_is_on_both_sides)
{
    const findings f = find_in(12, "#--#-.#-####"
                                   "#######.....");
    ck_assert_mem_eq(f.mask, "\xff\xff\xff\xff\0\0\xff\0\xff", 9);
}
END_TEST

START_TEST(what_fades_into_its_surroundings_is_no_object)
{
    ck_assert(find_in(10, "..####....").numbers->has_large_object);
    ck_assert(find_in(10, "..####--..").numbers->has_large_object);
    ck_assert(!find_in(10, ".-####--..").numbers->has_large_object);
    ck_assert(!find_in(10, "####--....").numbers->has_large_object);
}
END_TEST

static double view_of(vf_rect box)
{
    scene s = { { SIDE, SIDE }, { SIDE, SIDE }, .span = 1 };
    EACH_PIXEL (s.grid, x, y)
        s.cells[y * SIDE + x] = holds(box, x, y) ? MOVING : 0;
    return find(&s).numbers->view;
}

START_TEST(a_whole_thing_is_seen_better_than_a_smaller_one_or_a_larger_one_that_is_cut_off)
{
    const double whole = view_of((vf_rect){ 15, 15, 10, 10 });
    ck_assert_double_gt(whole, view_of((vf_rect){ 15, 15, 8, 8 }));
    static const vf_rect cut[] = {
        { 0, 9, 16, 16 }, { 9, 0, 16, 16 }, { 24, 9, 16, 16 }, { 9, 24, 16, 16 }, { 1, 9, 16, 16 }
    };
    for (int i = 0; i < COUNT(cut); i++)
        ck_assert_double_gt(whole, view_of(cut[i]));
}
END_TEST

/* The rest is the same rules again, by flood fill. */
typedef struct {
    int cells, changing, changed_lately, restless;
    int left, top, right, bottom;
} blob;

typedef struct {
    const scene *scene;
    int pixels[AREAS][SIDE][SIDE];
    uint8_t cells[SIDE][SIDE];
    const blob *owner[SIDE][SIDE];
    blob blobs[CELLS];
} flood;

static void place_cells(flood *f)
{
    const scene *s = f->scene;
    bool partly_ignored[SIDE][SIDE] = { 0 };
    EACH_PIXEL (s->size, x, y) {
        partly_ignored[y / s->span][x / s->span] |= holds(s->ignored, x, y);
        for (int area = 0; area < AREAS; area++)
            f->pixels[area][y / s->span][x / s->span] += in_area(s, area, x, y);
    }
    EACH_PIXEL (s->grid, x, y) {
        if (f->pixels[0][y][x] &&
            holds((vf_rect){ s->camera.x, s->camera.y, s->grid.width, s->grid.height }, x, y))
            f->cells[y][x] = s->cells[(y - s->camera.y) * s->grid.width + x - s->camera.x];
        if (partly_ignored[y][x])
            f->cells[y][x] &= (uint8_t) ~(VF_CELL_CHANGING | VF_CELL_CHANGED_LATELY);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the plainest way, and the grid is small. */
static void fill(flood *f, blob *b, int x, int y)
{
    if (!holds((vf_rect){ 0, 0, SIDE, SIDE }, x, y) || f->owner[y][x] ||
        !(f->cells[y][x] & VF_CELL_IN_MASK))
        return;
    f->owner[y][x] = b;
    b->cells++;
    b->changing += !!(f->cells[y][x] & VF_CELL_CHANGING);
    b->changed_lately += !!(f->cells[y][x] & VF_CELL_CHANGED_LATELY);
    b->restless += f->cells[y][x] >> VF_CELL_RESTLESS_SHIFT;
    b->left = vf_min(b->left, x);
    b->right = vf_max(b->right, x + 1);
    b->bottom = vf_max(b->bottom, y + 1);
    for (int i = 0; i < 9; i++)
        fill(f, b, x + i % 3 - 1, y + i / 3 - 1);
}

static bool counts(const blob *b)
{
    return b && b->changed_lately >= 3 && b->changed_lately >= b->cells / 50 &&
           b->cells >= LEAST_CELLS * (1 + 20 * ((double)b->restless / b->cells / VF_MOST_RESTLESS));
}

/* The blob that a walk along the row comes to, over cells that differ. */
static const blob *reached(const flood *f, int x, int y, int step)
{
    while (x >= 0 && x < SIDE && !f->owner[y][x] && f->cells[y][x] & VF_CELL_DIFFERS)
        x += step;
    return x >= 0 && x < SIDE ? f->owner[y][x] : NULL;
}

static void find_boxes(flood *f, findings *found)
{
    const scene *s = f->scene;
    EACH_PIXEL (s->grid, x, y) {
        blob *b = &f->blobs[y * SIDE + x];
        *b = (blob){ .left = x, .top = y };
        fill(f, b, x, y);
        if (counts(b))
            found->boxes[found->box_count++] =
                (vf_rect){ b->left * s->span, b->top * s->span,
                           vf_min(b->right * s->span, s->size.width) - b->left * s->span,
                           vf_min(b->bottom * s->span, s->size.height) - b->top * s->span };
    }
}

static findings find_by_flood(const scene *s)
{
    static flood f;
    f = (flood){ .scene = s };
    findings found = { 0 };
    place_cells(&f);
    find_boxes(&f, &found);
    for (int area = 0; area < AREAS; area++) {
        int all = 0, moving = 0, changing = 0;
        EACH_PIXEL (s->grid, x, y) {
            const blob *b = reached(&f, x, y, -1);
            all += f.pixels[area][y][x];
            if (!counts(b) || b != reached(&f, x, y, 1))
                continue;
            found.mask[y * s->grid.width + x] = 255;
            moving += f.pixels[area][y][x];
            changing += f.pixels[area][y][x] && f.cells[y][x] & VF_CELL_CHANGING &&
                        b->changing >= 3 && 9 * b->changing * b->changing >= b->cells;
        }
        found.numbers[area] = (vf_motion_numbers){ .share = all ? (double)moving / all : 0,
                                                   .has_motion = changing >= 3 };
    }
    return found;
}

static vf_rect random_rect(test_random *random, vf_size size)
{
    vf_rect rect;
    rect.x = test_between(random, 0, size.width - 1);
    rect.y = test_between(random, 0, size.height - 1);
    rect.width = test_between(random, 0, 1) ? test_between(random, 1, size.width) : 0;
    rect.height = test_between(random, 1, size.height);
    return rect;
}

static scene random_scene(test_random *random)
{
    scene s = { .span = test_between(random, 1, MOST_SPAN) };
    s.size.width = test_between(random, 1, SIDE * s.span);
    s.size.height = test_between(random, 1, SIDE * s.span);
    s.grid = (vf_size){ vf_divide_up(s.size.width, s.span), vf_divide_up(s.size.height, s.span) };
    s.region = random_rect(random, s.size);
    s.ignored = random_rect(random, s.size);
    if (test_between(random, 0, 2) == 0) {
        s.camera.x = test_between(random, -VF_SHAKE, VF_SHAKE - 1);
        s.camera.y = test_between(random, -VF_SHAKE, VF_SHAKE - 1);
    }
    /* Each bit has a density of its own, and changes are often rare. */
    for (int bit = 0; bit < 8; bit++) {
        const bool is_common = 1 << bit & (VF_CELL_IN_MASK | VF_CELL_DIFFERS);
        const double density = pow(test_uniform(random, 0, 1), is_common ? 1 : bit < 4 ? 3 : 8);
        for (size_t i = 0; i < vf_area(s.grid); i++)
            s.cells[i] |= (uint8_t)((test_uniform(random, 0, 1) < density) << bit);
    }
    return s;
}

START_TEST(blobs_are_those_of_a_flood_fill)
{
    enum { SCENES = 600 };
    test_random random = { 1 };
    int with_motion = 0;
    for (int i = 0; i < SCENES; i++) {
        const scene s = random_scene(&random);
        const findings got = find(&s), want = find_by_flood(&s);
        ck_assert_uint_eq(got.box_count, want.box_count);
        ck_assert_mem_eq(got.boxes, want.boxes, want.box_count * sizeof *want.boxes);
        ck_assert_mem_eq(got.mask, want.mask, sizeof want.mask);
        for (int area = 0; area < AREAS; area++) {
            ck_assert_double_eq(got.numbers[area].share, want.numbers[area].share);
            ck_assert(got.numbers[area].has_motion == want.numbers[area].has_motion);
        }
        with_motion += want.numbers->has_motion;
    }
    ck_assert_int_gt(with_motion, SCENES / 10);
}
END_TEST

TEST_CASE(blobs)
{
    tcase_add_test(tests, cells_that_touch_at_a_corner_are_one_blob);
    tcase_add_test(tests, what_pauses_stays_in_the_mask_without_motion);
    tcase_add_test(tests, small_blobs_do_not_count_least_of_all_in_restless_places);
    tcase_add_test(tests, a_gap_is_filled_if_all_of_it_differs_and_one_blob_is_on_both_sides);
    tcase_add_test(tests,
                   a_whole_thing_is_seen_better_than_a_smaller_one_or_a_larger_one_that_is_cut_off);
    tcase_add_test(tests, what_fades_into_its_surroundings_is_no_object);
    tcase_add_test(tests, blobs_are_those_of_a_flood_fill);
}
