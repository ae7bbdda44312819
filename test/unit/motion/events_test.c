#include "core/analyses/events/segmenter.h"

#include <math.h>
#include <string.h>

#include "test/support/random.h"
#include "test/support/settings.h"
#include "test/support/suite.h"
#include "test/unit/support/values.h"

enum { MOST = 400, SIDE = 100, SPAN = 10, CELLS = SIDE / SPAN };
enum { CAR = 1 << 0, PERSON = 1 << 1 };

static const vf_models models = {
    .items = { { .label = "car" }, { .label = "person" }, { .label = "car" } }, .count = 3
};
static const vf_point everywhere[] = { { 0, 0 }, { 1e3, 0 }, { 0, 1e3 } };

static vf_settings settings_of(double min_event, double event_gap, const char *require)
{
    vf_settings settings = new_settings();
    VF_SETTINGS_OF(&settings, detect)->models = models;
    VF_SETTINGS_OF(&settings, motion)->min_event = min_event;
    *VF_SETTINGS_OF(&settings, events) =
        (vf_events_settings){ .event_gap = event_gap, .require = require };
    return settings;
}

static vf_settings usual_settings(void)
{
    return settings_of(0.1, 2, NULL);
}

enum { AREAS = 3 };
typedef struct {
    double time;
    vf_motion_numbers areas[AREAS];
    unsigned models; /* a bit for each that detects something moving */
} moment;

typedef struct {
    vf_event events[AREAS * MOST];
    int pictures[AREAS * MOST]; /* the index of each one's last picture */
    int alerts[AREAS * MOST];   /* the index of the frame that made each one certain */
    int count, rejected, drawings;
} segmentation;

/* Frames are numbered as by --every 2. */
static void add(vf_segmenter *events, const moment *m, int index, vf_event_changes *changes)
{
    uint8_t cells[CELLS * CELLS];
    const vf_motion_mask mask = { memset(cells, 255, sizeof cells), { CELLS, CELLS }, SPAN, NULL };
    vf_result result = { .stamp = { .number = 2 * (int64_t)index, .time = m->time },
                         .geometry = { { 0, 0, SIDE, SIDE }, { SIDE, SIDE } } };
    vf_motion_numbers areas[1 + AREAS];
    for (int i = 0; i < AREAS; i++)
        areas[1 + i] = (vf_motion_numbers){ m->areas[i].share, m->areas[i].has_motion, false,
                                            result.stamp, m->areas[i].share };
    areas[0] = areas[1];
    vf_detection items[VF_MAX_MODELS];
    size_t count = 0;
    for (int i = 0; i < models.count; i++)
        if (m->models >> i & 1)
            items[count++] =
                (vf_detection){ { 10, 10, 20, 50 }, .model = i, .label = models.items[i].label };
    set_value(&result, &vf_motion_mask_output, &mask, 1);
    set_value(&result, &vf_motion_numbers_output, areas, COUNT(areas));
    set_value(&result, &vf_detections_output, items, count);
    vf_segmenter_add(events, &result, changes);
}

static const segmentation *run(const vf_settings *settings, const moment *moments, int count)
{
    static segmentation out;
    out.count = out.rejected = out.drawings = 0;
    int pictures[AREAS] = { -1, -1, -1 }, alerted = 0;
    static struct {
        vf_event event;
        int index;
    } alerts[AREAS * MOST];
    vf_segmenter *events = vf_segmenter_open(settings);
    for (int i = 0; i <= count; i++) {
        vf_event_changes changes;
        if (i < count)
            add(events, &moments[i], i, &changes);
        else
            vf_segmenter_flush(events, &changes);
        for (int j = 0; j < changes.alert_count; j++) {
            alerts[alerted].event = changes.alerts[j];
            alerts[alerted++].index = i;
        }
        for (int j = 0; j < changes.ended_count; j++) {
            int own = alerted - 1;
            while (own >= 0 && (alerts[own].event.region != changes.ended[j].region ||
                                alerts[own].event.first_frame != changes.ended[j].first_frame))
                own--;
            ck_assert_int_ge(own, 0);
            out.alerts[out.count] = alerts[own].index;
            out.pictures[out.count] = pictures[changes.ended[j].region];
            out.events[out.count++] = changes.ended[j];
        }
        for (int j = 0; j < changes.rejected_count; j++)
            ck_assert_int_eq(changes.rejected[j].id, ++out.rejected);
        for (int j = 0; j < changes.new_still_count; j++, out.drawings++)
            pictures[changes.new_stills[j].region] = i;
    }
    ck_assert_int_eq(alerted, out.count);
    vf_segmenter_close(events);
    return &out;
}

/* A character for each frame: '.' is empty, '-' is still but in the mask, '#' moves, 'p' moves and
 * shows a person, and '_' is a frame that the video lacks. */
static const segmentation *play(const vf_settings *settings, double fps, const char *script)
{
    moment moments[MOST];
    int count = 0;
    for (int i = 0; script[i]; i++)
        if (script[i] != '_')
            moments[count++] = (moment){ i / fps,
                                         { { .share = script[i] == '.' ? 0 : 0.5,
                                             .has_motion = !strchr(".-", script[i]) } },
                                         script[i] == 'p' ? PERSON : 0 };
    return run(settings, moments, count);
}

static const struct {
    double fps, min_event, event_gap;
    const char *require, *script;
    int events;
} scripts[] = {
    { 10, 0.1, 2, NULL, "......", 0 },
    { 30, 0.1, 2, NULL, "..##..", 0 },
    { 30, 0.1, 2, NULL, "..###..", 1 },
    { 30, 0.1, 2, NULL, "....###", 1 },
    { 0.1, 0.1, 2, NULL, "..#..#", 2 },
    { 4, 0.1, 2, NULL, "..#..", 1 },
    { 5, 0.1, 2, NULL, "..#..", 0 },
    { 1, 2, 2, NULL, "..#..", 0 },
    { 0.1, 0.1, 2, NULL, "####.##", 2 },
    { 10, 0, 2, NULL, "#", 1 },
    { 10, 0.1, 2, NULL, "#.#.#.#.#.#", 0 },
    { 25, 0.1, 2, NULL, "#-#-#-#", 1 },
    { 25, 0.1, 2, NULL, "#--#--#----", 0 },
    { 10, 1.5, 2, NULL, "#----#----#----#", 1 },
    { 10, 1.6, 2, NULL, "#----#----#----#", 0 },
    { 5, 0.1, 2, NULL, "#------#------#------#", 0 },
    { 10, 0.5, 2, NULL, "##...............##", 0 },
    { 10, 0.5, 2, NULL, "##...............###", 1 },
    { 10, 0.1, 0.3, NULL, ".##..##.", 1 },
    { 10, 0.1, 0.3, NULL, ".##...##.", 2 },
    { 10, 0.1, 0, NULL, "####.##", 2 },
    { 10, 0.1, 0.5, NULL, "##___##", 1 },
    { 10, 0.1, 0.5, NULL, "##__________##", 2 },
    { 10, 0.1, 0.5, NULL, "..#__________#", 0 },
    { 10, 0.1, 2, "person", "######", 0 },
    { 10, 0.1, 2, "person", "#p##", 1 },
    { 10, 0.1, 2, "person", "p#######p###########", 0 },
    { 10, 0.1, 2, "person", "#######p##pp########", 1 },
    { 10, 0.1, 2, "car", "pppppp", 0 },
};

START_TEST(scripts_give_their_events)
{
    const vf_settings settings =
        settings_of(scripts[_i].min_event, scripts[_i].event_gap, scripts[_i].require);
    ck_assert_int_eq(play(&settings, scripts[_i].fps, scripts[_i].script)->count,
                     scripts[_i].events);
}
END_TEST

START_TEST(an_event_is_given_out_once_its_gap_has_passed)
{
    const vf_settings usual = usual_settings();
    vf_segmenter *events = vf_segmenter_open(&usual);
    for (int i = 0; i < 50; i++) {
        vf_event_changes changes;
        const vf_motion_numbers whole = { .share = 0.5, .has_motion = i < 10 };
        vf_result result = { .stamp = { .number = i, .time = i / 10.0 } };
        set_value(&result, &vf_motion_numbers_output, &whole, 1);
        vf_segmenter_add(events, &result, &changes);
        ck_assert_int_eq(changes.ended_count, i == 30);
    }
    vf_segmenter_close(events);
}
END_TEST

/* The second mover set out before the first event was closed, in frame 30. */
START_TEST(an_event_starts_when_its_mover_set_out_but_overlaps_no_other)
{
    const vf_settings usual = usual_settings();
    vf_segmenter *events = vf_segmenter_open(&usual);
    for (int i = 0; i < 60; i++) {
        vf_event_changes changes;
        const int since = i < 10 ? 4 : 8;
        const vf_motion_numbers whole = { .share = 0.5,
                                          .has_motion = i == 9 || i == 35,
                                          .since = { .number = since, .time = since / 10.0 } };
        vf_result result = { .stamp = { .number = i, .time = i / 10.0 } };
        set_value(&result, &vf_motion_numbers_output, &whole, 1);
        const double earliest = vf_segmenter_earliest_start(events);
        vf_segmenter_add(events, &result, &changes);
        ck_assert_int_eq(changes.ended_count, i == 30 || i == 56);
        if (i == 35)
            ck_assert_double_le(earliest, 3);
        if (!changes.ended_count)
            continue;
        ck_assert_int_eq(changes.ended->first_frame, i == 30 ? 4 : 30);
        ck_assert_double_eq(changes.ended->start, i == 30 ? 0.4 : 3);
    }
    vf_segmenter_close(events);
}
END_TEST

START_TEST(a_growing_event_is_seldom_drawn)
{
    moment moments[MOST];
    for (int i = 0; i < MOST; i++)
        moments[i] = (moment){ i / 25.0, { { .share = 0.1 + i / 1000.0, .has_motion = true } }, 0 };
    const vf_settings usual = usual_settings();
    const segmentation *out = run(&usual, moments, MOST);
    ck_assert_int_eq(out->count, 1);
    ck_assert_int_le(out->drawings, 33); /* 1.05^33 > 5 */
}
END_TEST

/* The reference sees the whole video at once. */

typedef struct {
    double min_event, event_gap;
    const char *require;
    moment moments[MOST];
    int count;
    bool is_last[MOST]; /* before a hole, or of all */
    double until[MOST];
} video;

static void find_holes(video *v)
{
    double spacing = 0;
    for (int i = 0; i < v->count; i++) {
        const double step = i + 1 < v->count ? v->moments[i + 1].time - v->moments[i].time : 0;
        v->is_last[i] =
            i + 1 == v->count || (spacing > 0 && step > 4 * spacing && step > v->event_gap);
        v->until[i] = v->moments[i].time + (v->is_last[i] ? spacing : step);
        if (step > 0)
            spacing = spacing > 0 && step > 2 * spacing ? 2 * spacing : step;
    }
}

static bool has_motion(const video *v, int area, int i)
{
    return v->moments[i].areas[area].has_motion;
}

static bool is_time_lapse(const video *v, int i)
{
    return v->until[i] - v->moments[i].time >= 0.25;
}

static unsigned labels_in(const moment *m)
{
    return (m->models & (CAR | PERSON)) | (m->models >> 2 ? CAR : 0);
}

static int last_of_event(const video *v, int area, int first)
{
    int last = first;
    for (int i = first + 1; i < v->count && !v->is_last[i - 1]; i++) {
        if (!has_motion(v, area, i))
            continue;
        if (i > last + 1 && v->moments[i].time - v->until[last] >= v->event_gap)
            break;
        last = i;
    }
    return last;
}

/* What the pauses between steps add to an event's length. */
static double time_crept(const video *v, int area, int first, int last)
{
    double total = 0;
    int steps = 0;
    for (int before = first, i = first + 1; i <= last; i++) {
        if (!has_motion(v, area, i))
            continue;
        bool is_step = i > before + 1 && v->moments[i].time - v->until[before] <= 1;
        for (int j = before + 1; j <= i; j++)
            is_step &= v->moments[j].areas[area].share > 0;
        const bool is_lone =
            (before == first || !has_motion(v, area, before - 1)) && !is_time_lapse(v, before);
        if (is_step)
            total += v->moments[i].time - (is_lone ? v->moments[before].time : v->until[before]);
        steps += is_step;
        before = i;
    }
    return steps >= 3 ? total : 0;
}

static bool describe(const video *v, int area, int first, int last, vf_event *event)
{
    *event = (vf_event){ .region = area,
                         .start = v->moments[first].time,
                         .end = v->moments[last].time,
                         .first_frame = 2 * (int64_t)first,
                         .last_frame = 2 * (int64_t)last };
    double length = time_crept(v, area, first, last);
    int frames = 0, cars = 0, people = 0;
    for (int i = first; i <= last; i++) {
        if (!has_motion(v, area, i))
            continue;
        if ((i > first && has_motion(v, area, i - 1)) || (i < last && has_motion(v, area, i + 1)) ||
            is_time_lapse(v, i))
            length += v->until[i] - v->moments[i].time;
        event->peak = fmax(event->peak, v->moments[i].areas[area].share);
        frames++;
        cars += (labels_in(&v->moments[i]) & CAR) != 0;
        people += (labels_in(&v->moments[i]) & PERSON) != 0;
    }
    const double enough = fmin(3, frames / 4.0);
    if (v->require)
        event->labels.words[0] = (cars >= enough ? CAR : 0U) | (people >= enough ? PERSON : 0U);
    return length >= v->min_event && (!v->require || event->labels.words[0] & PERSON);
}

static bool may_be_pictured(const video *v, int area, int i)
{
    return has_motion(v, area, i) && (!v->require || v->moments[i].models & PERSON);
}

static bool is_best_picture(const video *v, int area, int first, int last, int picture)
{
    bool best = picture >= first && picture <= last && may_be_pictured(v, area, picture);
    for (int i = first; best && i <= last; i++)
        best = !may_be_pictured(v, area, i) ||
               v->moments[i].areas[area].share <= 1.05 * v->moments[picture].areas[area].share;
    return best;
}

static bool same_event(const vf_event *a, const vf_event *b)
{
    return a->region == b->region && a->start == b->start && a->end == b->end &&
           a->first_frame == b->first_frame && a->last_frame == b->last_frame &&
           a->peak == b->peak && a->labels.words[0] == b->labels.words[0];
}

/* Returns the number of the area's events. */
static int check_area(const video *v, int area, const segmentation *out)
{
    int count = 0, next = 0;
    for (int first = 0; first < v->count; first++) {
        if (!has_motion(v, area, first))
            continue;
        const int last = last_of_event(v, area, first);
        vf_event want;
        if (describe(v, area, first, last, &want)) {
            while (next < out->count && out->events[next].region != area)
                next++;
            if (next == out->count || !same_event(&out->events[next], &want) ||
                out->events[next].id != next + 1 ||
                !is_best_picture(v, area, first, last, out->pictures[next]))
                ck_abort_msg("area %d: wrong event for frames %d to %d", area, first, last);
            next++, count++;
        }
        first = last;
    }
    return count;
}

/* Times are in 32nds of a second, which add up exactly. They repeat, waver and jump. */
static void invent_video(video *v, test_random *random)
{
    const int pace = 1 << test_between(random, 0, 6);
    const double flips = test_uniform(random, 0.02, 0.6), seen = test_uniform(random, 0, 0.4);
    moment m = { .time = test_between(random, 0, 1000) };
    v->count = test_between(random, 1, MOST);
    for (int i = 0; i < v->count; i++) {
        const int kind = test_between(random, 0, 19);
        m.time += pace *
                  (kind == 0  ? test_between(random, 0, 100)
                   : kind < 4 ? kind - 1
                              : 1) /
                  32.0;
        m.models = 0;
        for (int j = 0; j < models.count; j++)
            m.models |= (unsigned)(test_uniform(random, 0, 1) < seen) << j;
        for (int area = 0; area < AREAS; area++) {
            m.areas[area].has_motion ^= test_uniform(random, 0, 1) < flips;
            m.areas[area].share =
                fmax(test_uniform(random, m.areas[area].has_motion ? 0.01 : -0.2, 1), 0);
        }
        v->moments[i] = m;
    }
    find_holes(v);
}

START_TEST(events_match_the_reference)
{
    test_random random = { 5 };
    int total = 0;
    for (int trial = 0; trial < 400; trial++) {
        static video v;
        v.min_event = test_between(&random, 0, 8) / 8.0;
        v.event_gap = test_between(&random, 0, 8) / 4.0;
        v.require = trial % 3 ? NULL : "person";
        vf_settings settings = settings_of(v.min_event, v.event_gap, v.require);
        settings.regions.count = trial % (AREAS + 1);
        for (int i = 0; i < AREAS; i++)
            settings.regions.items[i] = (vf_polygon){ "all", everywhere, COUNT(everywhere) };
        invent_video(&v, &random);

        const segmentation *out = run(&settings, v.moments, v.count);
        int count = 0;
        for (int area = 0; area < vf_event_areas(&settings); area++)
            count += check_area(&v, area, out);
        ck_assert_int_eq(out->count, count);
        total += count;

        const int all = out->count + out->rejected;
        VF_SETTINGS_OF(&settings, events)->require = NULL;
        ck_assert_int_eq(run(&settings, v.moments, v.count)->count, all);
    }
    ck_assert_int_gt(total, 1000);
}
END_TEST

static const struct {
    double min_event;
    const char *require, *script;
    int alert;
} alerted_scripts[] = {
    { 0.1, NULL, "..########", 3 },
    { 0.5, NULL, "..###..####", 9 },
    { 0.1, "person", "..###ppppp", 7 },
    { 0.1, "person", "..#p#.", 6 },
};

START_TEST(an_alert_comes_as_soon_as_its_event_is_certain)
{
    const vf_settings settings =
        settings_of(alerted_scripts[_i].min_event, 2, alerted_scripts[_i].require);
    const segmentation *out = play(&settings, 10, alerted_scripts[_i].script);
    ck_assert_int_eq(out->count, 1);
    ck_assert_int_eq(out->alerts[0], alerted_scripts[_i].alert);
}
END_TEST

TEST_CASE(events)
{
    tcase_add_loop_test(tests, an_alert_comes_as_soon_as_its_event_is_certain, 0,
                        COUNT(alerted_scripts));
    tcase_add_loop_test(tests, scripts_give_their_events, 0, COUNT(scripts));
    tcase_add_test(tests, an_event_is_given_out_once_its_gap_has_passed);
    tcase_add_test(tests, an_event_starts_when_its_mover_set_out_but_overlaps_no_other);
    tcase_add_test(tests, a_growing_event_is_seldom_drawn);
    tcase_add_test(tests, events_match_the_reference);
}
