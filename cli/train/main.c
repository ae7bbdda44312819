#include <stdlib.h>

#include "cli/console.h"
#include "cli/program.h"
#include "cli/signals.h"
#include "cli/train/data_set.h"
#include "cli/train/meter.h"
#include "core/clock.h"
#include "core/train/evaluate.h"
#include "core/train/predict.h"
#include "io/model/model.h"
#include "io/units.h"

static vf_status train(const vf_train_config *config, const vf_data_set *data,
                       const vf_train_context *context, vf_model *model, vf_error *err)
{
    const double began = vf_now();
    VF_TRY(vf_train(&config->settings, data->positives, data->negatives, context, model, err));
    snprintf(model->label, sizeof model->label, "%s", data->label);
    /* Only the model's temporary file needs cleaning up after a signal. */
    vf_catch_signals();
    const vf_status status = vf_model_write(config->output, model, err);
    vf_exit_on_signals(config->quiet);
    VF_TRY(status);
    if (!config->quiet)
        vf_say("trained '%s' with a window of %dx%d in %s; wrote %s", model->label,
               model->hog.window.width, model->hog.window.height,
               vf_clock_text(vf_now() - began).text, config->output);
    return VF_OK;
}

static vf_status print_score(const vf_model *model, const vf_images *images,
                             const vf_detections *found, vf_error *err)
{
    vf_evaluation score;
    VF_TRY(vf_evaluate(images->items, found, images->count,
                       model->object.width / model->object.height, &score, err));
    printf("images             %d\n"
           "objects            %zu\n"
           "average_precision  %.4f\n"
           "miss_rate          %.4f\n"
           "precision          %.4f\n"
           "recall             %.4f\n",
           images->count, score.objects, score.average_precision, score.miss_rate, score.precision,
           score.recall);
    return VF_OK;
}

static vf_status test(const vf_model *model, const vf_images *images,
                      const vf_train_context *context, vf_error *err)
{
    vf_detections *found = calloc((size_t)images->count, sizeof *found);
    if (!found)
        return vf_fail_memory(err);
    vf_status status = vf_detect_in_images(model, images, VF_LOWEST_SCORE, context, found, err);
    vf_console_status("");
    if (status == VF_OK)
        status = print_score(model, images, found, err);
    for (int i = 0; i < images->count; i++)
        free(found[i].items);
    free(found);
    return status;
}

/* Leaves what it gets in the data set, the context and the model, for the caller to free. */
static vf_status work(const vf_train_config *config, vf_data_set *data, vf_train_context *context,
                      vf_model *model, vf_error *err)
{
    if (config->model)
        VF_TRY(vf_model_read(config->model, model, err));
    VF_TRY(vf_data_set_open(config, data, err));
    VF_TRY(vf_pool_open(config->threads, &context->pool, err));
    if (config->labels)
        VF_TRY(train(config, data, context, model, err));
    return data->test ? test(model, data->test, context, err) : VF_OK;
}

static int run(const vf_train_config *config)
{
    vf_meter meter = { 0 };
    vf_train_context context = { .progress = config->quiet ? NULL : vf_meter_show, .user = &meter };
    vf_data_set data = { 0 };
    vf_model model = { 0 };
    vf_error err;
    vf_exit_on_signals(config->quiet);
    const vf_status status = work(config, &data, &context, &model, &err);
    vf_pool_close(context.pool);
    vf_data_set_close(&data);
    vf_model_free(&model);

    return status == VF_OK ? vf_flush_stdout() : vf_say_failure(NULL, status, &err);
}

static void print_version(FILE *out)
{
    fputs("vflow-train " VF_VERSION "\n", out);
}

int main(int argc, char **argv)
{
    vf_program_begin("vflow-train");

    vf_train_config config;
    vf_error err;
    const vf_status status = vf_train_config_parse((const char **)argv + (argc > 0), &config, &err);
    if (status != VF_OK)
        return vf_say_failure(NULL, status, &err);
    if (config.help)
        return vf_print_to_stdout(vf_print_train_help);
    return config.version ? vf_print_to_stdout(print_version) : run(&config);
}
