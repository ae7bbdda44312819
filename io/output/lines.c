#include "io/output/lines.h"

#include <inttypes.h>
#include <isa-l/crc.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/name.h"
#include "io/output/detections.h"
#include "io/text.h"

/* To six decimals. Fifteen digits print that exactly for 31 years of video. */
static double rounded(double value)
{
    return vf_rounded(value, 1e6);
}

static bool has_flow(const vf_settings *settings, const vf_result *result)
{
    return settings->flow.enabled && result->has_pair;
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

char *vf_json_start(const vf_output_job *job)
{
    json_t *record = json_pack("{ss si}", "type", "start", "format", VF_RECORDS_FORMAT);
    int failed = vf_json_set_name(record, "input", job->listed->name);
    char path[PATH_MAX];
    if (!vf_is_standard_stream(job->listed->name) && realpath(job->listed->name, path))
        failed |= vf_json_set_name(record, "path", path);
    const char *fingerprint = *job->fingerprint.text ? job->fingerprint.text : NULL;
    failed |= json_object_update_new(
        record, json_pack("{si si sf ss so ss*}", "width", job->size.width, "height",
                          job->size.height, "fps", rounded(job->source->fps), "device", job->device,
                          "settings", json_deep_copy(job->described), "fingerprint", fingerprint));
    return line_of(record, failed);
}

/* cut is left out if it is NULL. */
static int add_flow(json_t *area, const vf_flow_numbers *flow, json_t *cut)
{
    return json_object_set_new(area, "flow",
                               json_pack("{sf sf sf sf so*}", "mean_u", rounded(flow->mean_u),
                                         "mean_v", rounded(flow->mean_v), "mean",
                                         rounded(flow->mean), "max", rounded(flow->max), "cut",
                                         cut));
}

static int add_regions(json_t *record, const vf_settings *settings, const vf_result *result)
{
    json_t *regions = json_object();
    int failed = 0;
    for (int i = 0; i < settings->regions.count; i++) {
        json_t *name = vf_json_text(settings->regions.items[i].name), *region = json_object();
        if (has_flow(settings, result))
            failed |= add_flow(region, &result->flow.regions[i], NULL);
        if (settings->detect.enabled)
            failed |= json_object_set_new(region, "detections",
                                          json_integer((json_int_t)result->detect.in_region[i]));
        failed |= json_object_set_new(regions, json_string_value(name), region);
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
    if (has_flow(settings, result))
        failed |= add_flow(record, &result->flow.whole, json_boolean(result->flow.cut));
    if (settings->detect.enabled)
        failed |= json_object_set_new(record, "detections",
                                      vf_detections_json(&settings->detect, &result->detect));
    if (settings->regions.count > 0)
        failed |= add_regions(record, settings, result);
    return line_of(record, failed);
}

char *vf_json_end(const char *input, const vf_job_outcome *outcome)
{
    const bool interrupted = outcome->status == VF_JOB_INTERRUPTED;
    const char *status = vf_job_status_name(interrupted ? VF_JOB_PARTIAL : outcome->status);
    json_t *record = json_pack("{ss}", "type", "end");
    int failed = vf_json_set_name(record, "input", input);
    failed |= json_object_update_new(
        record, json_pack("{sI ss so*}", "frames", (json_int_t)outcome->frames, "status", status,
                          "interrupted", interrupted ? json_true() : NULL));
    return line_of(record, failed | vf_json_set_details(record, outcome));
}

bool vf_csv_stamp(FILE *out, const vf_stamp *stamp)
{
    return vf_csv_text(out, stamp->input) &&
           fprintf(out, ",%" PRId64 ",%.6f,", stamp->number, rounded(stamp->time)) > 0;
}

const char vf_csv_header[] = "input,frame,time,region,flow_mean,flow_mean_u,flow_mean_v,flow_max,"
                             "diff_mean,diff_changed,motion_share,detections\n";

/* region, flow and detections may be NULL. */
static bool put_row(FILE *out, const vf_stamp *stamp, const char *region,
                    const vf_flow_numbers *flow, const size_t *detections)
{
    bool whole = vf_csv_stamp(out, stamp);
    if (region)
        whole &= vf_csv_text(out, region);
    if (flow)
        fprintf(out, ",%.6f,%.6f,%.6f,%.6f", rounded(flow->mean), rounded(flow->mean_u),
                rounded(flow->mean_v), rounded(flow->max));
    else
        fputs(",,,,", out);
    fputs(",,,,", out);
    if (detections)
        fprintf(out, "%zu", *detections);
    fputc('\n', out);
    return whole && !ferror(out);
}

char *vf_csv_frame(const vf_settings *settings, const vf_result *result)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    const bool flow = has_flow(settings, result), detect = settings->detect.enabled;
    bool whole = put_row(out, &result->stamp, NULL, flow ? &result->flow.whole : NULL,
                         detect ? &result->detect.count : NULL);
    for (int i = 0; i < settings->regions.count; i++)
        whole &= put_row(out, &result->stamp, settings->regions.items[i].name,
                         flow ? &result->flow.regions[i] : NULL,
                         detect ? &result->detect.in_region[i] : NULL);
    if (fclose(out) == 0 && whole)
        return text;
    free(text);
    return NULL;
}

uint32_t vf_csv_crc32(uint32_t crc32, const char *rows, size_t bytes)
{
    return crc32_gzip_refl(crc32, (const unsigned char *)rows, bytes);
}
