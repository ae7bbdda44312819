#include "io/write/target.h"

#include <stdlib.h>
#include <string.h>

#include "io/write/region_columns.h"

static const char *owner_of(const vf_write_job *job, const vf_file_spec *spec)
{
    return job->settings->analyses[spec->to].analysis->name;
}

vf_status vf_folder_add_spec(vf_folder *folder, const vf_write_job *job, const vf_file_spec *spec,
                             vf_numbers expected, vf_files **files, vf_error *err)
{
    const vf_pattern pattern = vf_spec_pattern(spec, false);
    return vf_folder_add_series(folder, owner_of(job, spec), &pattern, expected, files, err);
}

vf_status vf_job_file_init(vf_job_file *file, vf_folder *folder, const vf_write_job *job,
                           const vf_file_spec *spec, const vf_name *name, vf_error *err)
{
    const vf_table_format *table = spec->format->table;
    const bool grows = job->input->type == VF_INPUT_LIVE && table && !*table->tail;
    *file = (vf_job_file){ .spec = spec, .settings = job->settings, .grows = grows };
    vf_pattern pattern = vf_spec_pattern(spec, job->output->stack);
    if (name)
        pattern.text = *name;
    if (grows && job->earlier.runs > 0)
        VF_TRY(vf_check_region_head(vf_folder_directory(folder), pattern.text.text, spec,
                                    job->settings, err));
    if (!grows && job->earlier.runs > 0 &&
        vf_route_of(job->settings, spec->to) == VF_ROUTE_FOLDERS) {
        file->number = job->earlier.runs + 1;
        pattern.is_numbered = true;
        snprintf(pattern.text.text, sizeof pattern.text.text, "%s-%s.%s", spec->stem, VF_RUN_NUMBER,
                 spec->format->extension);
    }
    return vf_folder_add_series(folder, owner_of(job, spec), &pattern,
                                (vf_numbers){ file->number, file->number, 1 }, &file->files, err);
}

bool vf_job_file_is_due(const vf_job_file *file)
{
    return file->files && !vf_files_is_kept(file->files, file->number);
}

static vf_status status_of(const vf_job_file *file, int error, vf_error *err)
{
    if (!error)
        return VF_OK;
    const vf_path path = vf_files_path(file->files, file->number);
    return vf_file_status(path.text, error, err);
}

vf_status vf_job_file_open(vf_job_file *file, vf_error *err)
{
    if (file->is_open)
        return VF_OK;
    vf_file *out = &file->temporary.file;
    char *head = vf_table_head(file->spec, file->settings);
    if (!head)
        return vf_fail_memory(err);
    const vf_status status =
        file->grows ? vf_files_append(file->files, head, out, err)
                    : vf_files_create(file->files, file->number, &file->temporary, err);
    file->is_open = status == VF_OK;
    if (file->is_open && file->spec->format->table && !file->grows)
        vf_file_write(out, head, strlen(head));
    free(head);
    return status;
}

/* The rows before one that fails can still be published. */
vf_status vf_job_file_add_rows(vf_job_file *file, const char *rows, vf_error *err)
{
    VF_TRY(vf_job_file_open(file, err));
    vf_file attempt = file->temporary.file;
    vf_file_append(&attempt, rows);
    file->temporary.file.offset = attempt.offset;
    return status_of(file, attempt.error, err);
}

vf_status vf_job_file_publish(vf_job_file *file, vf_error *err)
{
    VF_TRY(vf_job_file_open(file, err));
    vf_file *out = &file->temporary.file;
    if (file->grows) {
        vf_file_sync(out);
        return status_of(file, vf_file_close(out), err);
    }
    const vf_table_format *table = file->spec->format->table;
    if (table)
        vf_file_write(out, table->tail, strlen(table->tail));
    return vf_files_publish(file->files, file->number, &file->temporary, err);
}

void vf_job_file_close(vf_job_file *file)
{
    vf_temporary_discard(&file->temporary);
    if (file->is_open)
        vf_file_close(&file->temporary.file);
}
