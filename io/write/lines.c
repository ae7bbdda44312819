#include "io/write/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"
#include "io/write/detections.h"

/* To six decimals. Fifteen digits print that exactly for 31 years of video. */
static double rounded(double value)
{
    return vf_rounded(value, 1e6);
}

/* The numbers of the whole frame or of a region. What was not measured is NULL. */
typedef struct {
    const char *name; /* of a region */
    const vf_flow_numbers *flow;
    const vf_diff_numbers *diff;
    const vf_motion_numbers *motion;
    const size_t *detections;
} area;

static area measured(area all, const vf_settings *settings, const vf_result *result)
{
    return (area){
        all.name,
        settings->flow.enabled && result->has_pair ? all.flow : NULL,
        settings->diff.enabled && result->has_pair ? all.diff : NULL,
        settings->motion.enabled ? all.motion : NULL,
        settings->detect.enabled && !result->detect.skipped ? all.detections : NULL,
    };
}

static area whole_frame(const vf_settings *settings, const vf_result *r)
{
    const area all = { NULL, &r->flow.whole, &r->diff.whole, &r->motion.whole, &r->detect.count };
    return measured(all, settings, r);
}

static area region(int i, const vf_settings *settings, const vf_result *r)
{
    const area all = { settings->regions.items[i].name, &r->flow.regions[i], &r->diff.regions[i],
                       &r->motion.regions[i], &r->detect.in_region[i] };
    return measured(all, settings, r);
}

/* Takes over the record, of which some part may have failed to be made. */
static char *line_of(json_t *record, int failed)
{
    char *text = failed ? NULL : json_dumps(record, JSON_COMPACT | VF_JSON_DIGITS);
    char *line;
    if (!text || asprintf(&line, "%s\n", text) < 0)
        line = NULL;
    free(text);
    json_decref(record);
    return line;
}

char *vf_json_start(json_t *completion, double fps)
{
    json_t *record = json_pack("{ss si}", "type", "start", "format", VF_STORE_FORMAT);
    int failed = json_object_update_new(record, completion);
    failed |= json_object_set_new(record, "fps", json_real(rounded(fps)));
    return line_of(record, failed);
}

static int add_numbers(json_t *object, area a)
{
    int failed = 0;
    if (a.flow)
        failed |=
            json_object_set_new(object, "flow",
                                json_pack("{sf sf sf sf}", "mean_u", rounded(a.flow->mean_u),
                                          "mean_v", rounded(a.flow->mean_v), "mean",
                                          rounded(a.flow->mean), "max", rounded(a.flow->max)));
    if (a.diff)
        failed |= json_object_set_new(object, "diff",
                                      json_pack("{sf sf}", "mean", rounded(a.diff->mean), "changed",
                                                rounded(a.diff->changed)));
    if (a.motion)
        failed |= json_object_set_new(object, "motion",
                                      json_pack("{sf}", "share", rounded(a.motion->share)));
    return failed;
}

static int add_boxes(json_t *object, const vf_motion_result *motion)
{
    json_t *boxes = json_array();
    int failed = 0;
    for (size_t i = 0; i < motion->box_count; i++) {
        const vf_rect box = motion->boxes[i];
        failed |= json_array_append_new(boxes, json_pack("{si si si si}", "x", box.x, "y", box.y,
                                                         "w", box.width, "h", box.height));
    }
    return failed | json_object_set_new(object, "boxes", boxes);
}

static int add_whole_frame(json_t *record, const vf_settings *settings, const vf_result *result)
{
    const area a = whole_frame(settings, result);
    int failed = add_numbers(record, a);
    if (a.flow)
        failed |= json_object_update_new(json_object_get(record, "flow"),
                                         json_pack("{sb sf}", "cut", result->flow.cut, "seconds",
                                                   rounded(result->pair_seconds)));
    if (a.motion)
        failed |= add_boxes(json_object_get(record, "motion"), &result->motion);
    if (a.detections)
        failed |= json_object_set_new(record, "detections",
                                      vf_detections_json(&settings->detect, &result->detect));
    return failed;
}

static int add_regions(json_t *record, const vf_settings *settings, const vf_result *result)
{
    json_t *regions = json_object();
    int failed = 0;
    for (int i = 0; i < settings->regions.count; i++) {
        const area a = region(i, settings, result);
        json_t *name = vf_json_text(a.name), *object = json_object();
        failed |= add_numbers(object, a);
        if (a.detections)
            failed |=
                json_object_set_new(object, "detections", json_integer((json_int_t)*a.detections));
        failed |= json_object_set_new(regions, json_string_value(name), object);
        json_decref(name);
    }
    return failed | json_object_set_new(record, "regions", regions);
}

char *vf_json_frame(const vf_settings *settings, const vf_result *result)
{
    const vf_stamp *stamp = &result->stamp;
    json_t *record = json_pack("{ss}", "type", "frame");
    int failed = vf_json_set_name(record, "input", stamp->input);
    failed |= json_object_set_new(record, "frame", json_integer(stamp->number));
    failed |= json_object_set_new(record, "time", json_real(rounded(stamp->time)));
    failed |= add_whole_frame(record, settings, result);
    if (settings->regions.count > 0)
        failed |= add_regions(record, settings, result);
    return line_of(record, failed);
}

static json_t *labels_of(const vf_event *event, const vf_detect_settings *detect)
{
    json_t *labels = json_array();
    int failed = 0;
    for (int i = 0; i < detect->model_count; i++)
        if (event->labels >> i & 1)
            failed |= json_array_append_new(labels, vf_json_text(detect->models[i].label));
    return vf_json_unless(failed, labels);
}

char *vf_json_event(const vf_write_job *job, const vf_filed_event *filed)
{
    const vf_event *e = &filed->event;
    const char *name = vf_event_region(e, job->settings);
    json_t *record = json_pack("{ss}", "type", "event");
    int failed = vf_json_set_name(record, "input", job->listed->name);
    failed |= json_object_update_new(
        record, json_pack("{sI so sf sf sI sI sf so ss? ss?}", "id", (json_int_t)e->id, "region",
                          name ? vf_json_text(name) : json_null(), "start", rounded(e->start),
                          "end", rounded(e->end), "first_frame", (json_int_t)e->first_frame,
                          "last_frame", (json_int_t)e->last_frame, "peak", rounded(e->peak),
                          "labels", labels_of(e, &job->settings->detect), "still", filed->still,
                          "clip", filed->clip));
    return line_of(record, failed);
}

char *vf_json_end(const char *input, const vf_job_outcome *outcome)
{
    vf_job_outcome shown = *outcome;
    if (outcome->status == VF_JOB_INTERRUPTED)
        shown.status = VF_JOB_PARTIAL;
    json_t *record = json_pack("{ss}", "type", "end");
    int failed = vf_json_set_name(record, "input", input);
    failed |= vf_completion_end(record, "status", &shown);
    if (outcome->status == VF_JOB_INTERRUPTED)
        failed |= json_object_set_new(record, "interrupted", json_true());
    return line_of(record, failed);
}

bool vf_csv_stamp(FILE *out, const vf_stamp *stamp)
{
    return vf_csv_text(out, stamp->input) &&
           fprintf(out, ",%" PRId64 ",%.6f,", stamp->number, rounded(stamp->time)) > 0;
}

#define FIRST_COLUMNS                                                                              \
    "input,frame,time,region,flow_mean,flow_mean_u,flow_mean_v,flow_max,"                          \
    "diff_mean,diff_changed,motion_share,detections"

static const char header_with_cut[] = FIRST_COLUMNS ",cut\n";
const char *const vf_csv_headers[] = { header_with_cut, FIRST_COLUMNS "\n", NULL };

static bool put_row(FILE *out, const char *header, const vf_result *result, area a)
{
    bool whole = vf_csv_stamp(out, &result->stamp);
    if (a.name)
        whole &= vf_csv_text(out, a.name);
    if (a.flow)
        fprintf(out, ",%.6f,%.6f,%.6f,%.6f", rounded(a.flow->mean), rounded(a.flow->mean_u),
                rounded(a.flow->mean_v), rounded(a.flow->max));
    else
        fputs(",,,,", out);
    if (a.diff)
        fprintf(out, ",%.6f,%.6f,", rounded(a.diff->mean), rounded(a.diff->changed));
    else
        fputs(",,,", out);
    if (a.motion)
        fprintf(out, "%.6f", rounded(a.motion->share));
    fputc(',', out);
    if (a.detections)
        fprintf(out, "%zu", *a.detections);
    if (header == header_with_cut)
        fputs(!a.flow ? "," : result->flow.cut ? ",1" : ",0", out);
    fputc('\n', out);
    return whole && !ferror(out);
}

/* Closes a stream in memory, and gives its text if that is whole. */
static char *text_of(FILE *out, char **text, bool whole)
{
    if (fclose(out) == 0 && whole)
        return *text;
    free(*text);
    return NULL;
}

char *vf_csv_frame(const char *header, const vf_settings *settings, const vf_result *result)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    bool whole = put_row(out, header, result, whole_frame(settings, result));
    for (int i = 0; i < settings->regions.count; i++)
        whole &= put_row(out, header, result, region(i, settings, result));
    return text_of(out, &text, whole);
}

const char vf_events_header[] =
    "input,id,region,start,end,first_frame,last_frame,peak,labels,still,clip\n";

/* After its comma; empty for NULL. */
static bool put_text(FILE *out, const char *text)
{
    return fputc(',', out) != EOF && (!text || vf_csv_text(out, text));
}

static bool put_labels(FILE *out, const vf_event *event, const vf_detect_settings *detect)
{
    char *list = NULL;
    size_t bytes;
    FILE *joined = open_memstream(&list, &bytes);
    if (!joined)
        return false;
    const char *joint = "";
    for (int i = 0; i < detect->model_count; i++)
        if (event->labels >> i & 1) {
            fprintf(joined, "%s%s", joint, detect->models[i].label);
            joint = ";";
        }
    const bool whole = fclose(joined) == 0 && put_text(out, event->labels ? list : NULL);
    free(list);
    return whole;
}

bool vf_csv_event_files(FILE *out, const char *still, const char *clip)
{
    return put_text(out, still) && put_text(out, clip) && fputc('\n', out) != EOF;
}

char *vf_csv_event(const vf_write_job *job, const vf_filed_event *filed)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    const vf_event *e = &filed->event;
    bool whole = vf_csv_text(out, job->listed->name);
    fprintf(out, ",%" PRId64, e->id);
    whole &= put_text(out, vf_event_region(e, job->settings));
    fprintf(out, ",%.6f,%.6f,%" PRId64 ",%" PRId64 ",%.6f", rounded(e->start), rounded(e->end),
            e->first_frame, e->last_frame, rounded(e->peak));
    whole &= put_labels(out, e, &job->settings->detect);
    whole &= vf_csv_event_files(out, filed->still, filed->clip);
    return text_of(out, &text, whole && !ferror(out));
}
