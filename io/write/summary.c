#include "io/write/summary.h"

#include <libavutil/avstring.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/analyses/list.h"
#include "io/text.h"
#include "io/write/rows.h"

typedef struct {
    const char *status, *error;
    int64_t frames, width, height;
    double duration, fps;
} job_facts;

#define FACT(name, kind) VF_COLUMN(#name, kind, job_facts, name)

static const vf_column facts_columns[] = {
    FACT(status, TEXT), FACT(error, TEXT),   FACT(frames, COUNT), FACT(duration, DOUBLE),
    FACT(width, COUNT), FACT(height, COUNT), FACT(fps, DOUBLE),   { 0 },
};

static struct {
    vf_outputs outputs; /* that are in the summary */
    char header[1024];
    const char *headers[2];
} all = { .header = "input", .headers = { all.header } };

bool vf_is_in_summary(const vf_output *output)
{
    return output->rate == VF_PER_JOB && output->type == VF_NUMBERS;
}

static void add_names(const vf_column *columns)
{
    for (; columns->name; columns++)
        av_strlcatf(all.header, sizeof all.header, ",%s", columns->name);
}

static void list_outputs(void)
{
    add_names(facts_columns);
    int count = 0;
    for (const vf_analysis *const *a = vf_analyses; *a; a++)
        for (const vf_output *const *o = (*a)->outputs; o && *o; o++)
            if (vf_is_in_summary(*o)) {
                all.outputs.items[count++] = *o;
                add_names((*o)->columns);
            }
    av_strlcat(all.header, "\n", sizeof all.header);
}

static const vf_output *const *summary_outputs(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_outputs);
    return all.outputs.items;
}

const char *const *vf_summary_headers(void)
{
    summary_outputs();
    return all.headers;
}

static job_facts facts_of(const vf_job_summary *summary)
{
    const vf_job_status status = summary->outcome->status;
    const char *name = vf_job_status_name(status == VF_JOB_INTERRUPTED ? VF_JOB_PARTIAL : status);
    const char *error = summary->outcome->error;
    const vf_source *s = summary->source;
    if (!s)
        return (job_facts){ name, error, -1, -1, -1, NAN, NAN };
    return (job_facts){ name,          error,          s->covered_frames,
                        s->size.width, s->size.height, s->covered_seconds,
                        s->fps };
}

static const void *numbers_of(const vf_job_summary *summary, const vf_output *output)
{
    return summary->last ? vf_data_of(summary->last, output) : NULL;
}

char *vf_csv_summary(const vf_job_summary *summary)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    const job_facts facts = facts_of(summary);
    bool whole =
        vf_csv_text(out, summary->input) && vf_csv_columns(out, facts_columns, &facts, NULL);
    for (const vf_output *const *o = summary_outputs(); *o; o++)
        whole &= vf_csv_columns(out, (*o)->columns, numbers_of(summary, *o), NULL);
    whole &= fputc('\n', out) != EOF;
    if (fclose(out) == 0 && whole)
        return text;
    free(text);
    return NULL;
}

json_t *vf_summary_record(const vf_job_summary *summary)
{
    const job_facts facts = facts_of(summary);
    json_t *record = json_pack("{ss}", "type", "summary");
    int failed = vf_json_set_name(record, "input", summary->input);
    failed |= vf_json_set_columns(record, facts_columns, &facts, NULL);
    for (const vf_output *const *o = summary_outputs(); *o; o++)
        failed |= vf_json_set_columns(record, (*o)->columns, numbers_of(summary, *o), NULL);
    return vf_json_unless(failed, record);
}
