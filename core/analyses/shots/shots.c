#include "core/analyses/shots/shots.h"

#include <string.h>

#include "core/analyses/camera/camera.h"
#include "core/analyses/flow/flow.h"
#include "core/analyses/picture/picture.h"
#include "core/analyses/shots/stills.h"
#include "core/analyses/transitions/transitions.h"

#define MEMBER(name, kind) VF_COLUMN(#name, kind, vf_shot, name)

static const vf_output stills_output = { "shots.stills", VF_IMAGE, VF_PER_EVENT, .channels = 3 };

static const vf_column columns[] = {
    MEMBER(id, INT64),
    MEMBER(start, DOUBLE),
    MEMBER(end, DOUBLE),
    MEMBER(first_frame, INT64),
    MEMBER(last_frame, INT64),
    MEMBER(transition, TEXT),
    VF_SCORE_COLUMNS(vf_shot, true),
    { "still", VF_COLUMN_FILE, .shown_in = &stills_output, .is_optional = true },
    { 0 },
};

const vf_output vf_shots_output = { "shots.rows", VF_ROWS,       VF_PER_EVENT,  sizeof(vf_shot),
                                    columns,      .key = "shot", .joint = "; ", .noun = "shot" };

/* A blend shows only some frames later, so frames wait before they count towards their shot. */
typedef struct {
    vf_stamp stamp;
    bool is_blank, is_blended;
    vf_motion_sums motion; /* of the pair that it begins */
    int pair_frames;
} waiting_frame;

enum { WAITING = VF_LONGEST_BLEND + 1 };

/* In frames. Two blends that are closer are parts of one. */
enum { SHORTEST_BETWEEN_BLENDS = 5 };

typedef struct {
    waiting_frame frames[WAITING];
    int64_t count, settled; /* of the results */
    int64_t blend_end;      /* the first frame after the last blend */
    vf_shot shot;
    int64_t first;   /* its first result */
    int64_t missing; /* settled frames, neither blank nor blended, before a blend can end it */
    vf_stills stills;
} shots_state;

static void connect(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs)
{
    vf_inputs_add(inputs, &vf_transition_output, VF_ON_HOST);
    if (vf_is_enabled(settings, &vf_flow_analysis))
        vf_inputs_add(inputs, &vf_pair_motion_output, VF_ON_HOST);
    if (vf_inputs_read(wanted, &stills_output))
        vf_inputs_add(inputs, &vf_picture_output, VF_ON_HOST);
}

static waiting_frame *frame_at(shots_state *s, int64_t index)
{
    return &s->frames[index % WAITING];
}

static void settle_before(shots_state *s, int64_t end)
{
    for (; s->settled < end; s->settled++) {
        const waiting_frame *frame = frame_at(s, s->settled);
        s->missing -= !frame->is_blank && !frame->is_blended;
        if (!frame->is_blended)
            vf_motion_sums_add(&s->shot.sums, &frame->motion);
    }
}

static void begin_shot(shots_state *s, int64_t id, int64_t index, const char *transition)
{
    const vf_stamp stamp = frame_at(s, index)->stamp;
    s->shot = (vf_shot){ id, stamp.time, .first_frame = stamp.number, .transition = transition };
    s->first = index;
    s->missing = strcmp(transition, "gradual") == 0 ? SHORTEST_BETWEEN_BLENDS : 1;
}

/* `next` is the result that follows the shot, at the time `end`. */
static vf_status end_shot(shots_state *s, int64_t next, double end, vf_result *result,
                          vf_error *err)
{
    settle_before(s, next);
    s->shot.end = end;
    s->shot.last_frame = frame_at(s, next - 1)->stamp.number;
    s->shot.scores = vf_motion_scores_of(&s->shot.sums);
    if (s->stills.count) {
        uint8_t *still = vf_result_add_image(result, &stills_output);
        if (!still)
            return vf_fail_memory(err);
        memcpy(still, vf_stills_take(&s->stills, (s->first + next) / 2),
               3 * vf_area(result->geometry.size));
    }
    return vf_result_add(result, &vf_shots_output, &s->shot, 1, err);
}

static vf_status divide(shots_state *s, int64_t at, const char *transition, vf_result *result,
                        vf_error *err)
{
    VF_TRY(end_shot(s, at, frame_at(s, at)->stamp.time, result, err));
    begin_shot(s, s->shot.id + 1, at, transition);
    return VF_OK;
}

/* A shot that fades in has no picture yet, and so goes on. */
static vf_status add_blend(shots_state *s, vf_blend_span blend, vf_result *result, vf_error *err)
{
    for (int64_t i = s->count - 1; i >= s->settled; i--) {
        waiting_frame *frame = frame_at(s, i);
        if (i < blend.first && !frame->is_blank)
            break;
        frame->is_blended = true;
    }
    for (int64_t i = s->settled; i < s->count; i++)
        if (i + frame_at(s, i)->pair_frames > blend.first)
            frame_at(s, i)->motion = (vf_motion_sums){ 0 };
    s->blend_end = blend.last;
    settle_before(s, blend.boundary);
    return blend.boundary && s->missing <= 0 ? divide(s, blend.boundary, "gradual", result, err)
                                             : VF_OK;
}

static vf_status accumulate(void *state, const vf_layout *layout, vf_result *result, vf_error *err)
{
    shots_state *s = state;
    const vf_transition *transition = vf_data_of(result, &vf_transition_output);
    const vf_pair_motion *pair = vf_data_of(result, &vf_pair_motion_output);
    const int64_t index = s->count++;
    settle_before(s, s->count - WAITING);
    if (transition->follows_cut)
        s->blend_end = 0;
    /* The blank after a fade is part of the transition. */
    if (transition->is_blank && s->blend_end && index == s->blend_end)
        s->blend_end++;
    waiting_frame *frame = frame_at(s, index);
    *frame =
        (waiting_frame){ result->stamp, transition->is_blank, .is_blended = index < s->blend_end,
                         .pair_frames = result->pair_frames };
    if (pair && !transition->pair_is_broken)
        frame->motion = pair->sums;

    if (index == 0)
        begin_shot(s, layout->settings->earlier_shots + 1, 0, "start");
    else if (transition->follows_cut)
        VF_TRY(divide(s, index, "cut", result, err));
    else if (transition->blend.last)
        VF_TRY(add_blend(s, transition->blend, result, err));
    return vf_inputs_read(&layout->wanted, &stills_output)
               ? vf_stills_offer(&s->stills, result, err)
               : VF_OK;
}

/* The last frame lasts as long as the one before it. */
static vf_status flush(void *state, const vf_layout *layout, vf_result *last, vf_error *err)
{
    (void)layout;
    shots_state *s = state;
    if (!s->count)
        return VF_OK;
    const double time = frame_at(s, s->count - 1)->stamp.time;
    const double before = s->count > 1 ? frame_at(s, s->count - 2)->stamp.time : time;
    return end_shot(s, s->count, time + (time - before), last, err);
}

static void release(void *state)
{
    vf_stills_free(&((shots_state *)state)->stills);
}

const vf_analysis vf_shots_analysis = {
    "shots",
    .help = "write a table of shots and a still of each into DIR",
    .content = "shots",
    .outputs = (const vf_output *const[]){ &vf_shots_output, &stills_output, NULL },
    .files = (const vf_output_files[]){ { &vf_shots_output, "shots", "", .streams = true },
                                        { &stills_output, "shot", "", .has_common_name = true },
                                        { 0 } },
    .has_history = true,
    .connect = connect,
    .state_bytes = sizeof(shots_state),
    .accumulate = accumulate,
    .flush = flush,
    .release = release,
};
