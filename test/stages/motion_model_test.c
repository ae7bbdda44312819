/* Properties that any right model of a background has, on the stages classify, binarise and learn
 * of core/analyses/motion/stages.h. A model is made by showing it pictures. Every value that a
 * stage writes also counts among those that back ends must agree on to the bit. */
#include <math.h>

#include "core/analyses/motion/stages.h"
#include "test/stages/harness.h"

static double uniform(double low, double high)
{
    return test_uniform(&harness_random, low, high);
}

static float *float_at(vf_planes planes, int plane, int x, int y)
{
    return harness_host(vf_row(planes, plane, y) + x);
}

static uint8_t *byte_at(vf_byte_planes planes, int plane, int x, int y)
{
    return harness_host(vf_byte_row(planes, plane, y) + x);
}

static vf_camera *device_camera(vf_camera camera)
{
    vf_camera *device = harness_memory(sizeof camera);
    *(vf_camera *)harness_host(device) = camera;
    return device;
}

/* The model has many planes, and nothing is gained from more rows of them. */
static vf_size lower(vf_size size)
{
    return (vf_size){ size.width, vf_min(size.height, vf_max(1200 / size.width, 2)) };
}

static vf_byte_planes bytes_between(vf_size size, int count, int low, int high)
{
    const vf_byte_planes planes = harness_byte_planes(size, count);
    for (int i = 0; i < count; i++)
        EACH_PIXEL (size, x, y)
            *byte_at(planes, i, x, y) = (uint8_t)harness_between(low, high);
    return planes;
}

static vf_planes colours_between(vf_size size, double low, double high, double cr)
{
    const vf_planes picture = harness_random_planes(size, VF_COMPONENTS, low, high);
    EACH_PIXEL (size, x, y) {
        *float_at(picture, VF_CB, x, y) = (float)uniform(-8, 8);
        *float_at(picture, VF_CR, x, y) = (float)(cr + uniform(-8, 8));
    }
    return picture;
}

static vf_planes ground_of(vf_size size)
{
    return colours_between(size, 90, 130, 0);
}

/* Its hue is not the ground's. */
static vf_planes thing_of(vf_size size)
{
    return colours_between(size, 20, 220, 70);
}

static vf_planes filmed(vf_planes scene, double light, double noise)
{
    const vf_planes picture = harness_planes(vf_size_of(scene), VF_COMPONENTS);
    for (int i = 0; i < VF_COMPONENTS; i++)
        EACH_PIXEL (scene, x, y)
            *float_at(picture, i, x, y) = (float)(light * *float_at(scene, i, x, y) +
                                                  uniform(-noise, noise) / (i == VF_Y ? 1 : 2));
    return picture;
}

/* A model, and the calls that the run will make on it. */
enum { MOST_CALLS = 80 };
typedef struct {
    vf_size size;
    vf_learn next; /* but for its picture and rates */
    int count, frames;
    struct {
        vf_learn learn;
        vf_classify classify;
    } calls[MOST_CALLS];
} script;

static script *new_script(vf_size size)
{
    static script s;
    const vf_byte_planes none = bytes_between(size, 1, 0, 0);
    s = (script){ .size = size,
                  .next = { .scene = { .model = harness_random_planes(size, VF_MODEL_PLANES, 0, 0),
                                       .camera = device_camera((vf_camera){ .gain = 1 }) },
                            .mask = none,
                            .flicker = none,
                            .differs = none,
                            .misfit = harness_random_planes(size, 1, 0, 2),
                            .seconds = 1,
                            .flicker_rate = 0.05F } };
    return &s;
}

/* All frames count alike, but for those in the mask. Returns the cells after the last. */
static vf_byte_planes show(script *s, vf_planes picture, int frames)
{
    s->next.scene.now = picture;
    s->next.cells = harness_memory(vf_area(s->size));
    for (int i = 0; i < frames; i++) {
        s->next.rate = s->next.drift_rate = 1 / (float)++s->frames;
        s->next.masked_rate = s->next.rate / 10;
        ck_assert_int_lt(s->count, MOST_CALLS);
        s->calls[s->count++].learn = s->next;
    }
    return (vf_byte_planes){ s->next.cells, s->size.width, s->size.height, s->size.width, 0 };
}

static void show_noisy(script *s, vf_planes scene, double noise)
{
    for (int i = 0; i < 8; i++)
        show(s, filmed(scene, 1, noise), 1);
}

/* Returns the scores. The frame before had this evidence. */
static vf_byte_planes classify_after(script *s, vf_planes picture, int evidence)
{
    const vf_classify classify = { { picture, s->next.scene.model, s->next.scene.camera },
                                   .deviations = 3,
                                   .scores =
                                       bytes_between(s->size, VF_SCORE_PLANES, evidence, evidence),
                                   .misfit = harness_planes(s->size, 1) };
    ck_assert_int_lt(s->count, MOST_CALLS);
    s->calls[s->count++].classify = classify;
    return classify.scores;
}

static vf_byte_planes classify(script *s, vf_planes picture)
{
    return classify_after(s, picture, 0);
}

static void call_all(vf_backend *be, const script *s)
{
    for (int i = 0; i < s->count; i++)
        if (s->calls[i].learn.cells)
            be->motion->learn(be, &s->calls[i].learn);
        else
            be->motion->classify(be, &s->calls[i].classify);
}

static void claim_bytes(vf_byte_planes planes, int count)
{
    for (int i = 0; i < count; i++)
        expect_byte_plane(planes, i, harness_byte_image(planes, i), 0);
}

/* Whatever it is shown, the model stays bounded. */
static void play(vf_backend *be, const script *s)
{
    HARNESS_RUN(call_all(be, s));
    const oracle_image zero = oracle_new_image(s->size);
    for (int i = 0; i < VF_MODEL_PLANES; i++)
        expect_plane(s->next.scene.model, i, zero, 256);
    for (int i = 0; i < s->count; i++) {
        uint8_t *cells = s->calls[i].learn.cells;
        if (cells) {
            claim_bytes((vf_byte_planes){ cells, s->size.width, s->size.height, s->size.width, 0 },
                        1);
        } else {
            claim_bytes(s->calls[i].classify.scores, VF_SCORE_PLANES);
            expect_plane(s->calls[i].classify.misfit, 0, zero, 1e5);
        }
    }
}

/* Of all cells, the bits of this plane have this value. */
#define EXPECT_BITS(planes, plane, bits, value)                                                    \
    EACH_PIXEL (planes, x, y)                                                                      \
    expect_near(#planes, plane, x, y, *byte_at(planes, plane, x, y) & (bits), value, 0)

#define EXPECT_MOTION(scores, moves)                                                               \
    EACH_PIXEL (scores, x, y)                                                                      \
    expect_near(#scores, 0, x, y, *byte_at(scores, VF_EVIDENCE, x, y) > VF_NO_EVIDENCE, moves, 0)

EXACT_STAGE_TEST(the_background_is_no_motion_and_a_thing_is)
{
    script *s = new_script(lower(size));
    const vf_planes ground = ground_of(s->size);
    show_noisy(s, ground, 2);
    const vf_byte_planes same = classify(s, filmed(ground, 1, 2)),
                         thing = classify(s, thing_of(s->size));
    const vf_byte_planes black = classify(s, filmed(ground, 0.1, 0));
    play(be, s);
    EXPECT_MOTION(same, false);
    EXPECT_BITS(same, VF_DIFFERS, 255, 0);
    EXPECT_MOTION(thing, true);
    EXPECT_BITS(thing, VF_DIFFERS, 255, 255);
    EXPECT_MOTION(black, true);
}

EXACT_STAGE_TEST(a_shadow_differs_but_is_no_motion)
{
    script *s = new_script(lower(size));
    const vf_planes ground = ground_of(s->size);
    show_noisy(s, ground, 1);
    const vf_byte_planes shadow = classify(s, filmed(ground, 0.6, 1));
    play(be, s);
    EXPECT_MOTION(shadow, false);
    EXPECT_BITS(shadow, VF_DIFFERS, 255, 255);
}

EXACT_STAGE_TEST(a_cell_flickers_when_its_evidence_changes_sign)
{
    script *s = new_script(lower(size));
    const vf_planes pictures[] = { ground_of(s->size), thing_of(s->size) };
    show_noisy(s, pictures[0], 1);
    vf_byte_planes scores[4];
    for (int i = 0; i < 4; i++)
        scores[i] = classify_after(s, pictures[i % 2], VF_NO_EVIDENCE + i / 2);
    play(be, s);
    for (int i = 0; i < 4; i++)
        EXPECT_BITS(scores[i], VF_FLICKER, 255, i % 2 == i / 2 ? 0 : 255);
}

EXACT_STAGE_TEST(a_change_of_gain_is_no_motion_now_or_later)
{
    script *s = new_script(lower(size));
    const float gain = size.width % 2 ? 0.4F : 1.8F;
    const vf_planes ground = ground_of(s->size), lit = filmed(ground, gain, 1);
    const vf_camera *calm = s->next.scene.camera;
    show_noisy(s, ground, 1);
    s->next.scene.camera = device_camera((vf_camera){ .gain = gain, .swing = 10 * (gain - 1) });
    const vf_byte_planes now = classify(s, lit), cells = show(s, lit, 1);
    s->next.scene.camera = calm;
    const vf_byte_planes later = classify(s, lit);
    play(be, s);
    EXPECT_MOTION(now, false);
    EXPECT_BITS(cells, 0, VF_CELL_CHANGING, 0);
    EXPECT_MOTION(later, false);
}

EXACT_STAGE_TEST(a_new_scene_is_learnt_at_once)
{
    script *s = new_script(lower(size));
    const vf_planes scene = colours_between(s->size, 0, 255, 120);
    const vf_camera *calm = s->next.scene.camera;
    show_noisy(s, colours_between(s->size, 0, 255, -110), 1);
    s->next.scene.camera = device_camera((vf_camera){ .gain = 1, .swing = VF_NEW_SCENE });
    s->next.mask = bytes_between(s->size, 1, 255, 255);
    show(s, scene, 1);
    s->next.scene.camera = calm;
    const vf_byte_planes later = classify(s, scene);
    play(be, s);
    EXPECT_MOTION(later, false);
}

/* As where a branch sways before the sky. */
EXACT_STAGE_TEST(two_frequent_colours_are_background_and_a_rare_one_is_not)
{
    script *s = new_script(lower(size));
    const vf_planes first = ground_of(s->size), second = colours_between(s->size, 90, 130, -70);
    const vf_planes rare = thing_of(s->size);
    for (int i = 0; i < 12; i++)
        show(s, i % 2 ? second : first, 1);
    show(s, rare, 1);
    const vf_byte_planes scores[] = { classify(s, first), classify(s, second), classify(s, rare) };
    play(be, s);
    for (int i = 0; i < COUNT(scores); i++)
        EXPECT_BITS(scores[i], VF_DIFFERS, 255, i == 2 ? 255 : 0);
}

EXACT_STAGE_TEST(what_stops_is_motion_at_first_and_background_in_the_end)
{
    script *s = new_script(lower(size));
    const vf_planes thing = thing_of(s->size);
    show(s, ground_of(s->size), 8);
    s->next.mask = s->next.differs = bytes_between(s->size, 1, 255, 255);
    const vf_byte_planes came = show(s, thing, 1), paused = show(s, thing, 2),
                         soon = classify(s, thing);
    const vf_byte_planes stayed = show(s, thing, 20), late = classify(s, thing);
    play(be, s);
    enum { HERE = VF_CELL_IN_MASK | VF_CELL_DIFFERS };
    EXPECT_BITS(came, 0, 255, HERE | VF_CELL_CHANGED_LATELY | VF_CELL_CHANGING);
    EXPECT_BITS(paused, 0, 255, HERE | VF_CELL_CHANGED_LATELY);
    EXPECT_MOTION(soon, true);
    EXPECT_BITS(stayed, 0, 255, HERE);
    EXPECT_MOTION(late, false);
}

EXACT_STAGE_TEST(steps_too_small_to_notice_add_up_to_a_change)
{
    enum { STEPS = 12 };
    script *s = new_script(lower(size));
    const vf_planes ground = ground_of(s->size);
    show(s, ground, 2);
    s->frames = 1000;
    s->next.mask = bytes_between(s->size, 1, 255, 255);
    vf_byte_planes cells[STEPS];
    for (int i = 0; i < STEPS; i++)
        cells[i] = show(s, filmed(ground, 1 - 0.05 * (i + 1), 0), 1);
    play(be, s);
    EXPECT_BITS(cells[0], 0, VF_CELL_CHANGING, 0);
    EACH_PIXEL (s->size, x, y) {
        int all = 0;
        for (int i = 0; i < STEPS; i++)
            all |= *byte_at(cells[i], 0, x, y);
        expect_near("creep", 0, x, y, all & VF_CELL_CHANGING, VF_CELL_CHANGING, 0);
    }
}

EXACT_STAGE_TEST(lasting_flicker_makes_a_cell_restless_until_it_ends)
{
    enum { RESTLESS = VF_MOST_RESTLESS << VF_CELL_RESTLESS_SHIFT };
    script *s = new_script(lower(size));
    const vf_planes ground = ground_of(s->size);
    const vf_byte_planes none = s->next.flicker;
    s->next.flicker = bytes_between(s->size, 1, 16, 20);
    const vf_byte_planes brief = show(s, ground, 1), lasting = show(s, ground, 12);
    s->next.flicker = none;
    const vf_byte_planes after = show(s, ground, 12);
    play(be, s);
    EXPECT_BITS(brief, 0, RESTLESS, 0);
    EXPECT_BITS(lasting, 0, RESTLESS, RESTLESS);
    EXPECT_BITS(after, 0, RESTLESS, 0);
}

/* Gains need not cancel out: a lamp may brighten slowly and go out at once, again and again. */
EXACT_STAGE_TEST(ever_more_light_overflows_nothing)
{
    script *s = new_script((vf_size){ vf_min(size.width, 3), 1 });
    show(s, ground_of(s->size), 1);
    s->next.scene.camera = device_camera((vf_camera){ .gain = 4 });
    show(s, thing_of(s->size), 70);
    play(be, s);
}

/* Pictures, masks and cameras of every sort reach the cases that the tests above do not. */
EXACT_STAGE_TEST(the_usual_colour_is_the_heaviest_and_weights_add_up_to_at_most_one)
{
    script *s = new_script(lower(size));
    const vf_planes ground = ground_of(s->size);
    for (int i = 0; i < 8; i++) {
        const vf_planes picture =
            i % 3 == 2 ? thing_of(s->size) : filmed(ground, uniform(0.4, 1.5), uniform(0, 30));
        s->next.scene.camera = device_camera(
            (vf_camera){ i % 2, i % 4 / 2, (float)uniform(0.9, 1.1), (float)uniform(-30, 30) });
        s->next.flicker = bytes_between(s->size, 1, 0, 30);
        s->next.seconds = (float)uniform(0.02, 2);
        s->next.mask = harness_byte_planes(s->size, 1);
        EACH_PIXEL (s->size, x, y)
            *byte_at(s->next.mask, 0, x, y) = (uint8_t)(255 * harness_between(0, 1));
        show(s, picture, 1);
        classify(s, filmed(picture, uniform(0.5, 1.1), 10));
    }
    play(be, s);
    const vf_planes model = s->next.scene.model;
    EACH_PIXEL (s->size, x, y) {
        double sum = 0;
        int heaviest = 0;
        for (int mode = 0; mode < VF_USUAL; mode += VF_MODE_PLANES) {
            const float weight = *float_at(model, mode + VF_MODE_WEIGHT, x, y);
            sum += weight;
            heaviest = weight > *float_at(model, heaviest + VF_MODE_WEIGHT, x, y) ? mode : heaviest;
        }
        expect_near("weights", 0, x, y, sum, 0.5, 0.5 + 1e-6);
        for (int i = 0; i <= VF_MODE_VARIANCE; i++)
            expect_near("usual", i, x, y, *float_at(model, VF_USUAL + i, x, y),
                        *float_at(model, heaviest + i, x, y), 0);
    }
}

EXACT_STAGE_TEST(calm_cells_go_by_the_near_evidence_and_restless_ones_by_the_wide)
{
    size = lower(size);
    const vf_binarise s = { harness_planes(size, VF_MODEL_PLANES), bytes_between(size, 1, 60, 200),
                            bytes_between(size, 1, 60, 200), harness_byte_planes(size, 1),
                            (float)uniform(-0.2, 0.3) };
    EACH_PIXEL (size, x, y)
        *float_at(s.model, VF_RESTLESSNESS, x, y) =
            (float)((x + y) % 3 < 2 ? (x + y) % 3 : uniform(0, 0.04));
    HARNESS_RUN(be->motion->binarise(be, &s));
    claim_bytes(s.out, 1);
    EACH_PIXEL (size, x, y) {
        const double threshold = VF_NO_EVIDENCE + s.bias * VF_EVIDENCE_ONE;
        const float restlessness = *float_at(s.model, VF_RESTLESSNESS, x, y);
        const int near = *byte_at(s.near, 0, x, y), wide = *byte_at(s.wide, 0, x, y);
        const int first = restlessness == 1 ? wide : near, second = restlessness == 0 ? near : wide;
        if (vf_max(first, second) < threshold)
            expect_near("still", 0, x, y, *byte_at(s.out, 0, x, y), 0, 0);
        if (vf_min(first, second) > threshold + (restlessness > 0 ? 0.5 * VF_EVIDENCE_ONE : 0))
            expect_near("moving", 0, x, y, *byte_at(s.out, 0, x, y), 255, 0);
    }
}

TEST_CASE(motion_model)
{
    ON_EVERY_BACKEND(
        tests, the_background_is_no_motion_and_a_thing_is, a_shadow_differs_but_is_no_motion,
        a_cell_flickers_when_its_evidence_changes_sign, a_change_of_gain_is_no_motion_now_or_later,
        a_new_scene_is_learnt_at_once, two_frequent_colours_are_background_and_a_rare_one_is_not,
        what_stops_is_motion_at_first_and_background_in_the_end,
        steps_too_small_to_notice_add_up_to_a_change,
        lasting_flicker_makes_a_cell_restless_until_it_ends, ever_more_light_overflows_nothing,
        the_usual_colour_is_the_heaviest_and_weights_add_up_to_at_most_one,
        calm_cells_go_by_the_near_evidence_and_restless_ones_by_the_wide);
}
