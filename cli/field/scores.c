#include "cli/field/scores.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/console.h"
#include "io/file.h"
#include "io/store/json.h"
#include "io/text.h"

static vf_status end_line(vf_error *err)
{
    const bool written = putchar('\n') != EOF && fflush(stdout) == 0;
    return vf_file_status("standard output", written ? 0 : errno, err);
}

static vf_status print_row(vf_flow_score score, const char *flow, const char *truth, vf_error *err)
{
    const bool terminal = isatty(STDOUT_FILENO);
    printf("%.4f\t%.3f\t%zu\t%zu\t", score.epe, score.fl, score.pixels, score.missing);
    vf_write_escaped(stdout, flow, terminal);
    putchar('\t');
    vf_write_escaped(stdout, truth, terminal);
    return end_line(err);
}

/* Takes over the record, which may be NULL, and adds the score to it. */
static vf_status print_record(json_t *record, vf_flow_score score, vf_error *err)
{
    json_t *numbers = json_pack(
        "{so sf sI sI}", "epe", isnan(score.epe) ? json_null() : json_real(score.epe), "fl",
        score.fl, "pixels", (json_int_t)score.pixels, "missing", (json_int_t)score.missing);
    /* Plain ASCII is safe on a terminal too. */
    char *text = json_object_update_new(record, numbers) == 0
                     ? json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII | VF_JSON_DIGITS)
                     : NULL;
    json_decref(record);
    if (!text)
        return vf_fail_memory(err);
    fputs(text, stdout);
    free(text);
    return end_line(err);
}

vf_status vf_scores_add(vf_scores *scores, const char *flow, const char *truth, vf_flow_score score,
                        vf_error *err)
{
    scores->pairs++;
    scores->sum.pixels += score.pixels;
    scores->sum.missing += score.missing;
    scores->sum.epe += score.epe;
    scores->sum.fl += score.fl;
    if (scores->json)
        return print_record(json_pack("{ss so so}", "type", "pair", "flow", vf_json_text(flow),
                                      "truth", vf_json_text(truth)),
                            score, err);
    if (scores->pairs == 1)
        puts("epe\tfl\tpixels\tmissing\tflow\ttruth");
    return print_row(score, flow, truth, err);
}

vf_status vf_scores_finish(const vf_scores *scores, vf_error *err)
{
    vf_flow_score mean = scores->sum;
    mean.epe /= (double)scores->pairs;
    mean.fl /= (double)scores->pairs;
    if (!scores->json)
        return print_row(mean, "mean", "", err);
    return print_record(json_pack("{ss sI}", "type", "mean", "pairs", (json_int_t)scores->pairs),
                        mean, err);
}
