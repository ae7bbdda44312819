#include "core/analyses/events/confirmation.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/events/labels.h"
#include "core/analyses/events/segmenter.h"

enum { SEARCHES_A_SECOND = 2 };

/* It follows from the motion alone, so the two threads' copies agree at each frame. */
typedef struct {
    int64_t number; /* from 1 */
    double last_time;
} stretch;

typedef struct {
    const vf_settings *settings;
    vf_class_set required;
    stretch stretches[2][VF_MAX_REGIONS];                 /* by is_final */
    uint8_t label_frames[VF_MAX_REGIONS][VF_MAX_CLASSES]; /* in the final stretches */
    _Atomic int64_t confirmed[VF_MAX_REGIONS]; /* the number of the latest such stretch */
} confirmation;

static void *open_filter(const vf_settings *settings)
{
    confirmation *c = calloc(1, sizeof *c);
    if (c && vf_classes_in(&VF_SETTINGS_OF(settings, detect)->models, "--require",
                           VF_SETTINGS_OF(settings, events)->require, &c->required,
                           &(vf_error){ 0 }) == VF_OK) {
        c->settings = settings;
        return c;
    }
    free(c);
    return NULL;
}

static bool is_needed(void *state, const vf_result *result, bool is_final)
{
    confirmation *c = state;
    /* Half of the gap leaves room for the segmenter's rounding. */
    const double time = result->stamp.time,
                 pause = VF_SETTINGS_OF(c->settings, events)->event_gap / 2;
    bool needed = false;
    for (int area = 0; area < vf_event_areas(c->settings); area++) {
        stretch *s = &c->stretches[is_final][area];
        if (!vf_event_numbers(result, c->settings, area).has_motion)
            continue;
        if (!s->number || time < s->last_time || time - s->last_time >= pause) {
            s->number++;
            if (is_final)
                memset(c->label_frames[area], 0, sizeof c->label_frames[area]);
        }
        needed |= c->confirmed[area] != s->number ||
                  floor(time * SEARCHES_A_SECOND) != floor(s->last_time * SEARCHES_A_SECOND);
        s->last_time = time;
    }
    return needed;
}

static void learn(void *state, const vf_result *result)
{
    confirmation *c = state;
    for (int area = 0; area < vf_event_areas(c->settings); area++) {
        const int64_t number = c->stretches[true][area].number;
        if (c->confirmed[area] == number || !vf_event_numbers(result, c->settings, area).has_motion)
            continue;
        const vf_class_set seen = vf_labels_moving(result, c->settings, area);
        for (int i = 0; i < VF_MAX_CLASSES; i++)
            if (vf_class_set_has(&seen, i) && vf_class_set_has(&c->required, i) &&
                ++c->label_frames[area][i] == VF_SURE_FRAMES)
                c->confirmed[area] = number;
    }
}

const vf_search_filter vf_confirmation_filter = { open_filter, is_needed, learn };
