#include "io/write/inputs.h"

#include <string.h>

#include "io/input/image/pattern.h"
#include "io/name.h"

static void add(vf_input_files *files, const char *name)
{
    struct stat file;
    if (stat(vf_is_standard_stream(name) ? "/dev/stdin" : name, &file) == 0)
        files->incomplete |= !vf_file_set_add(&files->set, &file);
}

static void look_up(vf_input_files *files)
{
    if (files->list)
        add(files, files->list);
    for (size_t i = 0; i < files->listing->count + files->listing->others; i++) {
        const vf_listed_job *job = &files->listing->jobs[i];
        if (job->input_count > 0 && strcmp(job->name, job->inputs[0]) != 0)
            add(files, job->name); /* a folder of images */
        for (int j = 0; j < job->input_count; j++)
            add(files, job->inputs[j]);
        vf_numbered_files numbered = { 0 };
        if (job->input_count == 1 && vf_is_pattern(job->inputs[0]) &&
            vf_pattern_expand(job->inputs[0], &numbered, &(vf_error){ 0 }) == VF_OK)
            for (int j = 0; j < numbered.count; j++)
                add(files, numbered.names[j]);
        vf_numbered_files_free(&numbered);
    }
    files->is_looked_up = true;
}

void vf_input_files_init(vf_input_files *files, const vf_listing *listing, const char *list)
{
    *files = (vf_input_files){ .listing = listing, .list = list };
    pthread_mutex_init(&files->lock, NULL);
}

void vf_input_files_free(vf_input_files *files)
{
    vf_file_set_free(&files->set);
    pthread_mutex_destroy(&files->lock);
}

bool vf_input_files_hold(void *input_files, const char *path)
{
    vf_input_files *files = input_files;
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    pthread_mutex_lock(&files->lock);
    if (!files->is_looked_up)
        look_up(files);
    pthread_mutex_unlock(&files->lock);
    return files->incomplete || vf_file_set_holds(&files->set, &file);
}
