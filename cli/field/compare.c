#include <stdlib.h>

#include "cli/console.h"
#include "cli/field/commands.h"
#include "cli/field/scores.h"
#include "io/field/pairing.h"
#include "io/formats/flow_file.h"
#include "io/formats/png.h"
#include "io/units.h"

typedef struct {
    const vf_listed_field *flow, *truth; /* the first may be NULL */
} pair;

typedef struct {
    vf_field_batch *batch;
    pair *pairs;
    size_t count;
    vf_scores scores;
    vf_vectors flow, truth; /* of the current pair */
} comparison;

static vf_vectors row_of(vf_vectors field, int width, int y)
{
    return (vf_vectors){ { width, 1 }, field.at + (size_t)y * (size_t)width };
}

static void paint_row(uint8_t *rgb, const void *content, int width, int y)
{
    const comparison *c = content;
    vf_paint_errors(row_of(c->flow, width, y), row_of(c->truth, width, y), rgb);
}

static void write_errors(vf_file *file, const void *content)
{
    const comparison *c = content;
    vf_png_write(file, &(vf_png){ c->truth.size, 3, 8, c, paint_row });
}

/* Leaves the fields in the comparison, for the caller to free. */
static vf_status score_pair(comparison *c, pair p, vf_error *err)
{
    const vf_path truth = vf_field_label(p.truth);
    if (!p.flow)
        return vf_fail(err, VF_ERR_INPUT, "%s: nothing in %s goes with it", truth.text,
                       c->batch->flows.path);
    const vf_path flow = vf_field_label(p.flow);
    VF_TRY(vf_flow_file_load(p.flow->path, p.flow->index, &c->flow, err));
    VF_TRY(vf_flow_file_load(p.truth->path, p.truth->index, &c->truth, err));
    const vf_size a = c->flow.size, b = c->truth.size;
    if (!vf_same_size(a, b))
        return vf_fail(err, VF_ERR_INPUT, "%s: it is %dx%d, but %s is %dx%d", flow.text, a.width,
                       a.height, truth.text, b.width, b.height);

    const vf_flow_score score = vf_score_flow(c->flow, c->truth);
    if (!score.pixels)
        return vf_fail(err, VF_ERR_INPUT, "%s: none of its vectors is known", truth.text);
    if (c->batch->config->output) {
        const vf_path picture = vf_field_output_path(c->batch, p.truth);
        VF_TRY(vf_field_batch_write(c->batch, picture.text, write_errors, c, err));
    }
    if (score.missing)
        vf_say("%s: unknown at %s that the truth knows; epe leaves those out, and fl counts them "
               "as outliers",
               flow.text, vf_count_text((int64_t)score.missing, "pixel").text);
    vf_console_status("");
    return vf_scores_add(&c->scores, flow.text, truth.text, score, err);
}

static vf_status compare(void *context, size_t i, vf_error *err)
{
    comparison *c = context;
    c->flow = c->truth = (vf_vectors){ 0 };
    const vf_status status = score_pair(c, c->pairs[i], err);
    free(c->flow.at);
    free(c->truth.at);
    return status;
}

static bool is_one_field(const vf_field_list *list)
{
    return !list->is_folder && list->count == 1;
}

/* One field may be scored against a folder of truths. Otherwise each truth needs its flow. */
static vf_status collect_pairs(comparison *c, const vf_listed_field **matches, vf_error *err)
{
    const vf_field_list *flows = &c->batch->flows, *truths = &c->batch->truths;
    size_t paired = 0;
    vf_pair_fields(flows, truths, matches);
    for (size_t i = 0; i < truths->count; i++) {
        paired += matches[i] != NULL;
        if (matches[i] || !is_one_field(flows))
            c->pairs[c->count++] = (pair){ matches[i], &truths->fields[i] };
    }
    if (!paired)
        return vf_fail(err, VF_ERR_INPUT,
                       "%s (%s) and %s (%s) make no pair, by name or by order; "
                       "'man vflow-field' has the rules",
                       flows->path, vf_count_text((int64_t)flows->count, "field").text,
                       truths->path, vf_count_text((int64_t)truths->count, "field").text);
    if (paired < flows->count && !c->batch->config->quiet)
        vf_say("%s: skipping %s for which there is no truth", flows->path,
               vf_count_text((int64_t)(flows->count - paired), "field").text);
    return VF_OK;
}

static vf_status find_pairs(comparison *c, vf_error *err)
{
    const size_t count = c->batch->truths.count;
    const vf_listed_field **matches = calloc(count, sizeof(const vf_listed_field *));
    c->pairs = calloc(count, sizeof *c->pairs);
    const vf_status status =
        matches && c->pairs ? collect_pairs(c, matches, err) : vf_fail_memory(err);
    free(matches);
    return status;
}

static vf_status score_all(comparison *c, vf_error *err)
{
    vf_field_batch *batch = c->batch;
    const bool several = !is_one_field(&batch->flows) && !is_one_field(&batch->truths);
    VF_TRY(find_pairs(c, err));
    if (batch->config->output) {
        VF_TRY(vf_choose_field_output(batch, several, c->count, err));
        for (size_t i = 0; i < c->count; i++)
            VF_TRY(vf_protect_field_inputs(batch, c->pairs[i].truth, err));
    }
    VF_TRY(vf_field_batch_run(batch, c->count, compare, c, err));
    return batch->done && several ? vf_scores_finish(&c->scores, err) : VF_OK;
}

vf_status vf_compare_fields(vf_field_batch *batch, vf_error *err)
{
    VF_TRY(vf_field_batch_list(batch, batch->config->flow, &batch->flows, err));
    VF_TRY(vf_field_batch_list(batch, batch->config->truth, &batch->truths, err));
    vf_field_list_drop_backward(&batch->flows);
    vf_field_list_drop_backward(&batch->truths);

    comparison c = { .batch = batch, .scores.json = batch->config->json };
    const vf_status status = score_all(&c, err);
    free(c.pairs);
    return status;
}
