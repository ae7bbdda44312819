#include "io/write/continuation.h"

#include <libavutil/common.h>
#include <math.h>

#include "io/dates.h"
#include "io/store/json.h"

/* In seconds. Names have whole ones, and recorders repeat or lose a few between files. */
static const double NAME_ROUNDING = 1, LONGEST_OVERLAP = 10, LONGEST_BRIDGED_GAP = 10;
static const double DATE_ROUNDING = 0.002;

static json_t *json_of_date(vf_date date)
{
    return date.is_known ? json_string(vf_date_iso(date).text) : json_null();
}

static vf_date date_in(const json_t *object, const char *key)
{
    const char *text = vf_json_string(object, key);
    vf_date date;
    return vf_scan_date(&text, &date) ? date : (vf_date){ 0 };
}

json_t *vf_continuation_json(const vf_continuation *self, int areas)
{
    json_t *reach = json_array();
    int failed = 0;
    for (int i = 0; i < areas; i++)
        failed |= json_array_append_new(reach, json_real(vf_as_written(self->reach[i])));
    return json_pack("{sb sb sf so sI so}", "entered", self->is_entered, "cut_short",
                     self->is_cut_short, "lead_in", vf_as_written(self->lead_in), "camera_start_at",
                     json_of_date(self->own_date), "tracks", (json_int_t)self->tracks, "reach",
                     vf_json_unless(failed, reach));
}

vf_continuation vf_continuation_of(const json_t *record)
{
    const json_t *joined = json_object_get(record, "joined");
    vf_continuation self = {
        .is_known = json_is_object(joined),
        .is_entered = json_is_true(json_object_get(joined, "entered")),
        .is_cut_short = json_is_true(json_object_get(joined, "cut_short")),
        .seconds = json_number_value(json_object_get(record, "seconds")),
        .lead_in = json_number_value(json_object_get(joined, "lead_in")),
        .date = date_in(record, "start_at"),
        .own_date = date_in(joined, "camera_start_at"),
        .tracks = av_clip64(vf_json_integer(joined, "tracks"), 0, INT_MAX / 2),
    };
    for (size_t i = 0; i < VF_MAX_REGIONS; i++)
        self.reach[i] = json_number_value(json_array_get(json_object_get(joined, "reach"), i));
    return self;
}

vf_date vf_own_date(const vf_continuation *before, bool is_next, const vf_listed_job *job)
{
    if (!job->repeats_date)
        return job->date;
    return is_next ? vf_date_after(before->own_date, before->seconds) : (vf_date){ 0 };
}

double vf_gap_before(const vf_continuation *before, bool is_next, const vf_listed_job *job)
{
    const vf_date date = vf_own_date(before, is_next, job);
    if (!before->is_known || date.is_known != before->own_date.is_known)
        return INFINITY;
    if (!date.is_known)
        return is_next ? 0 : INFINITY;
    const double later = vf_date_difference(date, before->own_date), gap = later - before->seconds;
    /* A file that begins with the one before is a copy, or another camera's. */
    const double overlap = later > 0 ? LONGEST_OVERLAP : NAME_ROUNDING;
    return gap < NAME_ROUNDING && gap >= -overlap ? 0 : gap;
}

double vf_overlap_by_dates(const vf_continuation *before, const vf_listed_job *job)
{
    const vf_date date = vf_own_date(before, true, job);
    if (!date.is_known || vf_gap_before(before, true, job) != 0)
        return 0;
    const double seconds = before->seconds - vf_date_difference(date, before->own_date);
    return seconds > DATE_ROUNDING ? seconds : 0;
}

bool vf_is_bridged(double gap)
{
    return gap >= 0 && gap <= LONGEST_BRIDGED_GAP;
}
