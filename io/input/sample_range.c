#include "io/input/sample_range.h"

#include <math.h>

/* Reads a stream's first second, and on while that is blank. Returns whether more may follow. */
static bool survey_ahead(vf_sample_range *state, vf_reader *reader, const vf_decoded *first,
                         vf_range_survey *survey)
{
    const int most =
        FFMIN(vf_range_survey_frames(vf_area(vf_av_frame_size(first->frame))), VF_MAX_FRAMES_AHEAD);
    const vf_decoded *last = first;
    while (last->frame) {
        vf_range_survey_add(survey, last->frame);
        const bool is_blank = !(survey->bulk.high > survey->bulk.low);
        if (state->ahead_count == most || vf_range_survey_is_full(survey) ||
            (last->stamp.time >= first->stamp.time + 1 && !is_blank))
            return true;
        vf_decoded *next = &state->ahead[state->ahead_count++];
        state->ahead_status = reader->next(reader, next, &state->ahead_error);
        if (state->ahead_status != VF_OK)
            break;
        last = next;
    }
    return false;
}

static vf_status measure(vf_sample_range *state, vf_reader *reader, const vf_decoded *first,
                         vf_range *range, vf_error *err)
{
    vf_range_survey survey = vf_range_survey_start();
    bool more_follows = false;
    if (reader->survey)
        VF_TRY(reader->survey(reader, &survey, err));
    if (!survey.frames)
        more_follows = survey_ahead(state, reader, first, &survey);
    *range = vf_range_survey_result(&survey, more_follows);
    return VF_OK;
}

/* --input-range for floats of 0 to 1 may count them as 16 bits. In their own units such a range
 * would leave every sample black. */
static vf_range in_float_units(vf_range given, vf_range data)
{
    const bool as_16_bits = given.high > UINT8_MAX && data.low >= 0 && data.high <= 1;
    return as_16_bits ? (vf_range){ given.low / UINT16_MAX, given.high / UINT16_MAX } : given;
}

static vf_status choose_range(vf_sample_range *state, vf_reader_context *ctx, vf_reader *reader,
                              const vf_decoded *first, vf_error *err)
{
    const vf_range given = ctx->request.range;
    if (!vf_range_in_use(given)) {
        VF_TRY(measure(state, reader, first, &state->measured, err));
        state->of_floats = vf_range_in_use(state->measured) ? state->measured : (vf_range){ 0, 1 };
    } else {
        vf_range data = { 0, INFINITY };
        if (given.high > UINT8_MAX)
            VF_TRY(measure(state, reader, first, &data, err));
        state->of_floats = in_float_units(given, data);
    }
    state->is_known = true;
    return VF_OK;
}

static void note_clipping(vf_sample_range *state, vf_reader_context *ctx, const vf_decoded *decoded)
{
    const vf_range range = state->measured;
    if (state->warned_of_clipping || !vf_range_in_use(range) ||
        !vf_is_clipped(decoded->frame, range))
        return;
    state->warned_of_clipping = true;
    vf_warn(&ctx->warnings, decoded->stamp.input,
            "much of frame %lld (%.3f s) lies outside the range %.9g:%.9g that other "
            "frames gave; --input-range sets a wider one",
            (long long)decoded->stamp.number, decoded->stamp.time, range.low, range.high);
}

static vf_status take(vf_sample_range *state, vf_reader *reader, vf_decoded *decoded, vf_error *err)
{
    if (state->ahead_taken == state->ahead_count)
        return reader->next(reader, decoded, err);
    *decoded = state->ahead[state->ahead_taken++];
    if (state->ahead_taken < state->ahead_count || state->ahead_status == VF_OK)
        return VF_OK;
    *err = state->ahead_error;
    return state->ahead_status;
}

static vf_status apply(vf_sample_range *state, vf_reader_context *ctx, vf_reader *reader,
                       vf_decoded *decoded, vf_range *range, vf_error *err)
{
    const bool is_float = vf_has_float_samples(decoded->frame);
    *range = ctx->request.range;
    if (!is_float &&
        (!vf_has_open_range(decoded->frame) || vf_range_in_use(*range) || ctx->request.as_opencv))
        return VF_OK;
    if (!state->is_known)
        VF_TRY(choose_range(state, ctx, reader, decoded, err));
    note_clipping(state, ctx, decoded);
    *range = is_float ? (vf_range){ 0 } : state->measured;
    return is_float ? vf_quantise_floats(&decoded->frame, state->of_floats, err) : VF_OK;
}

vf_status vf_sample_range_next(vf_sample_range *state, vf_reader_context *ctx, vf_reader *reader,
                               vf_decoded *decoded, vf_range *range, vf_error *err)
{
    VF_TRY(take(state, reader, decoded, err));
    const vf_status status =
        decoded->frame ? apply(state, ctx, reader, decoded, range, err) : VF_OK;
    if (status != VF_OK)
        av_frame_free(&decoded->frame);
    return status;
}

void vf_sample_range_free(vf_sample_range *state)
{
    for (int i = state->ahead_taken; i < state->ahead_count; i++)
        av_frame_free(&state->ahead[i].frame);
}

vf_status vf_sample_range_of_image(AVFrame **frame, vf_range *range, vf_error *err)
{
    vf_range_survey survey = vf_range_survey_start();
    vf_range_survey_add(&survey, *frame);
    const vf_range measured = vf_range_survey_result(&survey, false);
    *range = survey.has_floats ? (vf_range){ 0 } : measured;
    return survey.has_floats ? vf_quantise_floats(frame, measured, err) : VF_OK;
}
