#include "io/denseflow/listing.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "core/array.h"
#include "io/file.h"
#include "io/name.h"
#include "io/path.h"

/* Ends a path before its last part, and returns that. */
static char *take_last(char *path, size_t *length)
{
    while (*length && path[*length - 1] == '/')
        --*length;
    path[*length] = '\0';
    char *last = (char *)vf_path_last(path);
    *length = (size_t)(last - path);
    return last;
}

static bool is_dots(const char *part)
{
    return !*part || strcmp(part, ".") == 0 || strcmp(part, "..") == 0;
}

bool vf_denseflow_has_extension(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", name);
    return *vf_path_extension(take_last(path, &(size_t){ strlen(path) }));
}

/* A new string, or NULL. It is "" for a name that gives no stem, such as "..". */
static char *folder_of(const char *name, bool class_folders)
{
    char *path = strdup(name);
    if (!path)
        return NULL;
    size_t length = strlen(path);
    char *stem = take_last(path, &length);
    *(char *)vf_path_extension(stem) = '\0';
    const char *class = class_folders && length ? take_last(path, &length) : "";
    char *folder = is_dots(stem) ? strdup("") : vf_path_join(is_dots(class) ? "" : class, stem);
    free(path);
    return folder;
}

static vf_status add_job(vf_listing *listing, const char *name, bool class_folders, vf_error *err)
{
    if (!VF_APPEND(listing->jobs, listing->count, (vf_listed_job){ .name = name }))
        return vf_fail_memory(err);
    vf_listed_job *job = &listing->jobs[listing->count - 1];
    job->folder = folder_of(name, class_folders);
    if (job->folder && !*job->folder)
        job->error = strdup("has no name that its output folder could take; give its full path");
    return job->folder && (*job->folder || job->error) ? VF_OK : vf_fail_memory(err);
}

static int by_folder_then_position(const void *first, const void *second)
{
    const vf_listed_job *a = *(vf_listed_job *const *)first, *b = *(vf_listed_job *const *)second;
    const int order = strcmp(a->folder, b->folder);
    return order ? order : (a > b) - (a < b);
}

/* A job that repeats the folder's owner loses its name, which drops it. Any other gets an error. */
static vf_status resolve_collision(vf_listed_job *job, const vf_listed_job *owner, vf_error *err)
{
    char *error = NULL;
    if (strcmp(job->name, owner->name) == 0 || vf_same_file(job->name, owner->name))
        job->name = NULL;
    else if (asprintf(&error, "would write into the folder '%s', as %s does", job->folder,
                      owner->name) < 0)
        return vf_fail_memory(err);
    job->error = error;
    return VF_OK;
}

static vf_status resolve_collisions(vf_listing *listing, vf_error *err)
{
    vf_listed_job **sorted = calloc(listing->count, sizeof(vf_listed_job *));
    if (!sorted)
        return vf_fail_memory(err);
    for (size_t i = 0; i < listing->count; i++)
        sorted[i] = &listing->jobs[i];
    qsort(sorted, listing->count, sizeof(vf_listed_job *), by_folder_then_position);
    vf_status status = VF_OK;
    for (size_t owner = 0, i = 1; status == VF_OK && i < listing->count; i++) {
        if (sorted[i]->error || strcmp(sorted[i]->folder, sorted[owner]->folder) != 0)
            owner = i;
        else
            status = resolve_collision(sorted[i], sorted[owner], err);
    }
    free(sorted);
    return status;
}

static void free_job(const vf_listed_job *job)
{
    free((char *)job->folder);
    free((char *)job->error);
}

static void keep_named_jobs(vf_listing *listing)
{
    vf_listed_job *kept = listing->jobs;
    for (const vf_listed_job *job = kept; job < listing->jobs + listing->count; job++) {
        if (!job->name) {
            free_job(job);
            continue;
        }
        *kept = *job;
        kept->inputs = &kept->name;
        kept++->input_count = 1;
    }
    listing->count = (size_t)(kept - listing->jobs);
}

static vf_status read_list(const char *path, bool class_folders, vf_denseflow_listing *listed,
                           vf_error *err)
{
    VF_TRY(vf_list_read(&listed->list, path, false, err));
    for (const char *name; (name = vf_list_next(&listed->list));)
        VF_TRY(add_job(&listed->listing, name, class_folders, err));
    if (!listed->listing.count)
        return vf_fail(err, VF_ERR_INPUT, "%s: the list is empty", path);
    return resolve_collisions(&listed->listing, err);
}

vf_status vf_denseflow_list(const char *input, bool class_folders, vf_denseflow_listing *listed,
                            vf_error *err)
{
    const bool is_list = strcasecmp(vf_path_extension(input), ".txt") == 0;
    *listed = (vf_denseflow_listing){ .listing.is_batch = is_list };
    VF_TRY(is_list ? read_list(input, class_folders, listed, err)
                   : add_job(&listed->listing, input, false, err));
    keep_named_jobs(&listed->listing);
    return VF_OK;
}

void vf_denseflow_listing_free(vf_denseflow_listing *listed)
{
    for (size_t i = 0; i < listed->listing.count; i++)
        free_job(&listed->listing.jobs[i]);
    free(listed->listing.jobs);
    free(listed->list.text);
}
