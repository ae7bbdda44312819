#include "io/write/target.h"

#include <string.h>

vf_status vf_job_file_init(vf_job_file *file, vf_folder *folder, const vf_write_job *job,
                           vf_choice choice, const vf_name *name, vf_error *err)
{
    const vf_kind *kind = choice.kind;
    const bool grows = job->input->type == VF_INPUT_LIVE && kind->table && !*kind->table->tail;
    *file = (vf_job_file){ .table = kind->table, .grows = grows };
    vf_pattern pattern = vf_choice_pattern(choice, job->output->stack);
    if (name)
        pattern.text = *name;
    if (!grows && job->earlier.runs > 0 && vf_route_of(job->output, kind->to) == VF_ROUTE_FOLDERS) {
        file->number = job->earlier.runs + 1;
        pattern.is_numbered = true;
        snprintf(pattern.text.text, sizeof pattern.text.text, "%s-%s.%s",
                 kind->stem[choice.direction], VF_RUN_NUMBER, kind->extension);
    }
    return vf_folder_add_series(folder, vf_destinations[kind->to].name, &pattern,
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
    VF_TRY(file->grows ? vf_files_append(file->files, file->table->head, out, err)
                       : vf_files_create(file->files, file->number, &file->temporary, err));
    file->is_open = true;
    if (file->table && !file->grows)
        vf_file_write(out, file->table->head, strlen(file->table->head));
    return VF_OK;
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
    if (file->table)
        vf_file_write(out, file->table->tail, strlen(file->table->tail));
    return vf_files_publish(file->files, file->number, &file->temporary, err);
}

void vf_job_file_close(vf_job_file *file)
{
    vf_temporary_discard(&file->temporary);
    if (file->is_open)
        vf_file_close(&file->temporary.file);
}
