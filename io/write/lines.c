#include "io/write/lines.h"

#include <libavutil/avstring.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/analyses/list.h"
#include "io/text.h"
#include "io/write/detections.h"
#include "io/write/region_columns.h"
#include "io/write/rows.h"

/* The outputs of all analyses by position, and the headers that end with each one's columns. */
static struct {
    vf_outputs outputs;
    char texts[VF_MAX_OUTPUTS][1024];
    const char *headers[VF_MAX_OUTPUTS + 1];
} all;

static void list_outputs(void)
{
    static vf_settings settings;
    char names[sizeof *all.texts - 1] = "input,frame,time,region";
    vf_settings_init(&settings, vf_analyses);
    all.outputs = vf_outputs_of(&settings, false);
    int count = 0;
    for (const vf_output *const *o = all.outputs.items; *o; o++) {
        for (const vf_column *c = (*o)->table; c && c->name; c++)
            av_strlcatf(names, sizeof names, ",%s", c->name);
        if ((*o)->table)
            snprintf(all.texts[count++], sizeof *all.texts, "%s\n", names);
    }
    for (int i = 0; i < count; i++)
        all.headers[i] = all.texts[count - 1 - i];
}

static const vf_output *const *all_outputs(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_outputs);
    return all.outputs.items;
}

const char *const *vf_csv_headers(void)
{
    all_outputs();
    return all.headers;
}

static bool is_in_frame_record(const vf_output *output)
{
    return output->rate <= VF_PER_PAIR && (output->type == VF_NUMBERS || output->key);
}

void vf_lines_connect(const vf_settings *settings, vf_inputs *inputs)
{
    const vf_outputs enabled = vf_outputs_of(settings, true);
    for (const vf_output *const *o = enabled.items; *o; o++)
        if (is_in_frame_record(*o))
            vf_inputs_add(inputs, *o, VF_ON_HOST);
}

/* JSON. */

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
    failed |= json_object_set_new(record, "fps", json_real(vf_as_written(fps)));
    return line_of(record, failed);
}

static json_t *list_of(vf_value value)
{
    json_t *list = json_array();
    int failed = 0;
    for (size_t i = 0; i < value.count; i++) {
        const void *row = vf_struct_at(value, i);
        const bool is_detection = value.output->type == VF_DETECTIONS;
        json_t *item = is_detection ? vf_detection_json(row) : json_object();
        if (!is_detection)
            failed |= vf_json_set_columns(item, value.output->columns, row, NULL);
        failed |= json_array_append_new(list, item);
    }
    return vf_json_unless(failed, list);
}

/* Only the whole frame, which is area 0, has lists. */
static int add_area(json_t *parent, const vf_result *result, size_t area)
{
    int failed = 0;
    for (const vf_output *const *o = all_outputs(); *o; o++) {
        const vf_value value = vf_value_of(result, *o);
        const bool is_list = (*o)->type != VF_NUMBERS;
        if (!value.output || !is_in_frame_record(*o))
            continue;
        if (!is_list && value.count == 0 && area == 0)
            failed |= json_object_set_new(parent, (*o)->object, json_null());
        if (area >= (is_list ? 1 : value.count) ||
            ((*o)->joins_object && !json_object_get(parent, (*o)->object)))
            continue;
        if ((*o)->object && !json_object_get(parent, (*o)->object))
            failed |= json_object_set_new(parent, (*o)->object, json_object());
        json_t *object = (*o)->object ? json_object_get(parent, (*o)->object) : parent;
        failed |= is_list
                      ? json_object_set_new(object, (*o)->key, list_of(value))
                      : vf_json_set_columns(object, (*o)->columns, vf_struct_at(value, area), NULL);
    }
    return failed;
}

static int add_regions(json_t *record, const vf_polygons *regions, const vf_result *result)
{
    json_t *by_name = json_object();
    int failed = 0;
    for (int i = 0; i < regions->count; i++) {
        json_t *name = vf_json_text(regions->items[i].name), *object = json_object();
        failed |= add_area(object, result, 1 + (size_t)i);
        failed |= json_object_set_new(by_name, json_string_value(name), object);
        json_decref(name);
    }
    return failed | json_object_set_new(record, "regions", by_name);
}

char *vf_json_frame(const vf_settings *settings, const vf_result *result)
{
    const vf_stamp *stamp = &result->stamp;
    json_t *record = json_pack("{ss}", "type", "frame");
    int failed = vf_json_set_name(record, "input", stamp->input);
    failed |= json_object_set_new(record, "frame", json_integer(stamp->number));
    failed |= json_object_set_new(record, "time", json_real(vf_as_written(stamp->time)));
    failed |= add_area(record, result, 0);
    if (settings->regions.count > 0)
        failed |= add_regions(record, &settings->regions, result);
    return line_of(record, failed);
}

char *vf_json_event(const char *input, const vf_event_with_files *event)
{
    json_t *record = json_pack("{ss}", "type", event->output->key);
    int failed = vf_json_set_name(record, "input", input);
    failed |= vf_json_set_columns(record, event->output->columns, event->row, event->files);
    return line_of(record, failed);
}

char *vf_json_summary(const vf_job_summary *summary)
{
    return line_of(vf_summary_record(summary), 0);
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

/* Takes over the value. */
static char *line_of_connection(const char *type, const char *input, const char *key, json_t *value)
{
    json_t *record = json_pack("{ss}", "type", type);
    int failed = vf_json_set_name(record, "input", input);
    failed |= json_object_set_new(record, "at", json_string(vf_date_iso(vf_date_now()).text));
    failed |= json_object_set_new(record, key, value);
    return line_of(record, failed);
}

char *vf_json_lost(const char *input, const char *cause)
{
    return line_of_connection("lost", input, "error", vf_json_text(cause));
}

char *vf_json_back(const char *input, double seconds_lost)
{
    return line_of_connection("back", input, "seconds", json_real(vf_as_written(seconds_lost)));
}

/* CSV. */

/* Numbers that are only for the whole frame are repeated for its regions. */
static bool put_row(FILE *out, const char *header, const vf_result *result, size_t area,
                    const char *region)
{
    bool whole = vf_csv_stamp(out, &result->stamp) && fputc(',', out) != EOF &&
                 (!region || vf_csv_text(out, region));
    int written = 0;
    for (const vf_output *const *o = all_outputs(); *o; o++) {
        if (!(*o)->table)
            continue;
        const vf_value value = vf_value_of(result, *o);
        const void *row = value.count ? vf_struct_at(value, area < value.count ? area : 0) : NULL;
        whole &= vf_csv_columns(out, (*o)->table, row, NULL);
        if (header == all.texts[written++])
            break;
    }
    return whole && fputc('\n', out) != EOF;
}

char *vf_csv_frame(const char *header, const vf_settings *settings, const vf_result *result)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    bool whole = put_row(out, header, result, 0, NULL);
    for (int i = 0; i < settings->regions.count; i++)
        whole &= put_row(out, header, result, 1 + (size_t)i, settings->regions.items[i].name);
    return vf_close_memstream(out, &text, whole);
}

char *vf_csv_event(const char *input, const vf_event_with_files *event)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    return vf_close_memstream(
        out, &text,
        vf_csv_text(out, input) &&
            vf_csv_columns(out, event->output->columns, event->row, event->files) &&
            vf_csv_region_cells(out, event->output, event->row) && fputc('\n', out) != EOF);
}
