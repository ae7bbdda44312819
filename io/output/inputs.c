#include "io/output/inputs.h"

#include <libavutil/mem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/input/image/pattern.h"
#include "io/name.h"

struct vf_file_id {
    dev_t device;
    ino_t inode;
};

void vf_visit_inputs(const vf_listed_job *job, void (*visit)(void *context, const char *name),
                     void *context)
{
    vf_numbered_files numbered = { 0 };
    const bool expanded = job->input_count == 1 && vf_is_pattern(job->inputs[0]) &&
                          vf_pattern_expand(job->inputs[0], &numbered, &(vf_error){ 0 }) == VF_OK;
    for (int i = 0; i < (expanded ? numbered.count : job->input_count); i++)
        visit(context, expanded ? numbered.names[i] : job->inputs[i]);
    vf_numbered_files_free(&numbered);
}

static bool identify(const char *path, struct vf_file_id *id)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    *id = (struct vf_file_id){ file.st_dev, file.st_ino };
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    const struct vf_file_id *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static void add(void *context, const char *name)
{
    vf_input_files *files = context;
    struct vf_file_id id;
    if (identify(vf_is_standard_stream(name) ? "/dev/stdin" : name, &id))
        files->incomplete |=
            !av_dynarray2_add((void **)&files->ids, &files->count, sizeof id, (uint8_t *)&id);
}

static void gather(vf_input_files *files)
{
    if (files->list)
        add(files, files->list);
    for (size_t i = 0; i < files->job_count; i++) {
        const vf_listed_job *job = &files->listing->jobs[i];
        if (job->input_count > 0 && strcmp(job->name, job->inputs[0]) != 0)
            add(files, job->name); /* a folder of images */
        vf_visit_inputs(job, add, files);
    }
    if (files->ids)
        qsort(files->ids, (size_t)files->count, sizeof *files->ids, compare_ids);
    files->gathered = true;
}

void vf_input_files_init(vf_input_files *files, const vf_listing *listing, size_t job_count,
                         const char *list)
{
    *files = (vf_input_files){ .listing = listing, .job_count = job_count, .list = list };
    pthread_mutex_init(&files->lock, NULL);
}

void vf_input_files_free(vf_input_files *files)
{
    av_free(files->ids);
    pthread_mutex_destroy(&files->lock);
}

bool vf_input_files_hold(vf_input_files *files, const char *path)
{
    struct vf_file_id id;
    if (!identify(path, &id))
        return false;
    pthread_mutex_lock(&files->lock);
    if (!files->gathered)
        gather(files);
    pthread_mutex_unlock(&files->lock);
    return files->incomplete ||
           (files->ids && bsearch(&id, files->ids, (size_t)files->count, sizeof id, compare_ids));
}
