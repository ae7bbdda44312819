#include "cli/field/batch.h"

#include "cli/console.h"
#include "cli/signals.h"
#include "io/units.h"

vf_status vf_field_batch_list(const vf_field_batch *batch, const char *path, vf_field_list *list,
                              vf_error *err)
{
    VF_TRY(vf_field_list_make(list, path, batch->config->output, err));
    if (list->duplicates && !batch->config->quiet)
        vf_say("%s: skipping %s with the name of one in a more exact format", path,
               vf_count_text((int64_t)list->duplicates, "field").text);
    return VF_OK;
}

vf_status vf_choose_field_output(vf_field_batch *batch, bool several, size_t count, vf_error *err)
{
    const vf_field_config *config = batch->config;
    batch->writes_folder = config->output_is_folder || (several && !config->output_is_file);
    if (config->output_is_file && count > 1)
        return vf_fail(err, VF_ERR_USAGE, "%s: %zu fields need a folder, not one file",
                       config->output, count);
    if (!batch->writes_folder && !config->output_is_file && !config->format_is_given)
        return vf_fail(err, VF_ERR_USAGE, "%s: end the name with %s, or with / for a folder",
                       config->output, config->compares ? ".png" : ".flo, .png, .npy or .pfm");
    return VF_OK;
}

vf_path vf_field_output_path(const vf_field_batch *batch, const vf_listed_field *field)
{
    const vf_field_config *config = batch->config;
    if (!batch->writes_folder)
        return vf_path_in(config->output, "");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s%s", field->stem, vf_field_extensions[config->format]);
    const vf_path folder = vf_path_in(config->output, field->folder);
    return vf_path_in(folder.text, name);
}

vf_status vf_protect_field_inputs(const vf_field_batch *batch, const vf_listed_field *field,
                                  vf_error *err)
{
    const vf_path path = vf_field_output_path(batch, field);
    if (vf_field_list_holds(&batch->flows, path.text) ||
        vf_field_list_holds(&batch->truths, path.text))
        return vf_fail(err, VF_ERR_USAGE,
                       "%s: belongs to the input, which is never replaced; write somewhere else",
                       path.text);
    return VF_OK;
}

vf_status vf_field_batch_write(const vf_field_batch *batch, const char *path,
                               vf_content_writer *fill, const void *content, vf_error *err)
{
    /* Nothing in these formats tells which program wrote a file. */
    if (!batch->config->overwrite && vf_save_would_replace(path))
        return vf_save_is_identical(path, fill, content)
                   ? VF_OK
                   : vf_fail(err, VF_ERR_USAGE,
                             "%s: exists with other contents; give --overwrite to replace it",
                             path);
    vf_catch_signals();
    const vf_status status = vf_save_file(path, fill, content, err);
    vf_exit_on_signals(batch->config->quiet);
    return status;
}

static void show_progress(const vf_field_batch *batch, size_t done, size_t count)
{
    char text[48];
    const int length = snprintf(text, sizeof text, "%zu of %zu", done, count);
    if (count > 1 && !batch->config->quiet && length <= vf_console_width())
        vf_console_status(text);
}

vf_status vf_field_batch_run(vf_field_batch *batch, size_t count, vf_field_step *step,
                             void *context, vf_error *err)
{
    for (size_t i = 0; i < count; i++) {
        show_progress(batch, i, count);
        const vf_status status = step(context, i, err);
        vf_console_status("");
        if (status == VF_ERR_INPUT)
            vf_say("%s", err->message);
        else if (status != VF_OK)
            return status;
        ++*(status == VF_OK ? &batch->done : &batch->failed);
    }
    return VF_OK;
}

vf_path vf_field_label(const vf_listed_field *field)
{
    vf_path label;
    snprintf(label.text, sizeof label.text, field->stacked ? "%s[%zu]" : "%s", field->path,
             field->index);
    return label;
}
