#include "io/listing/folders.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/listing/names.h"
#include "io/name.h"
#include "io/path.h"

/* Where the parts that make the folder begin. */
static const char *start_of(vf_folder_spec place)
{
    const char *start = place.extension;
    for (int i = 0; i < place.parts; i++) {
        const char *slash = memrchr(place.trail, '/', (size_t)(start - place.trail));
        if (!slash)
            return place.trail;
        start = slash;
    }
    return place.parts ? start + 1 : start;
}

static bool keep_extension(vf_folder_spec *place)
{
    if (!*place->extension)
        return false;
    place->parts += *place->extension == '/';
    place->extension = strchr(place->extension, '\0');
    return true;
}

static bool keep_parent(vf_folder_spec *place)
{
    if (start_of(*place) == place->trail)
        return false;
    place->parts++;
    return true;
}

/* Where results go beside the inputs, a.mp4 cannot be a folder too. */
static bool is_taken_by_input(const vf_found *found, const char *folder)
{
    if (!strchr(folder, '.') || vf_media_by_name(folder) == VF_MEDIA_NONE)
        return false;
    char path[PATH_MAX];
    struct stat about;
    for (int i = 0; i < found->output_count; i++)
        if (snprintf(path, sizeof path, "%s/%s", found->outputs[i], folder) < PATH_MAX &&
            stat(path, &about) == 0 && S_ISREG(about.st_mode))
            return true;
    return false;
}

/* Whether the last part of the folder cannot be a directory of that name. */
static bool ends_badly(const char *folder, const vf_found *found)
{
    const char *last = vf_path_last(folder);
    return strcmp(last, ".") == 0 || strcmp(last, "..") == 0 || vf_is_output_name(last) ||
           is_taken_by_input(found, folder);
}

/* A part that cannot be a directory keeps its extension or, failing that, gains an underscore. */
static vf_status spell_folder(vf_found_job *job, const vf_found *found, vf_error *err)
{
    const char *part = start_of(job->place), *end = job->place.extension;
    free(job->folder);
    char *out = job->folder = calloc(2 * (size_t)(end - part) + 1, 1);
    if (!out)
        return vf_fail_memory(err);
    while (part < end) {
        const char *slash = memchr(part, '/', (size_t)(end - part));
        out = mempcpy(out, part, (size_t)((slash ? slash : end) - part));
        if (ends_badly(job->folder, found)) {
            if (!slash && keep_extension(&job->place))
                return spell_folder(job, found, err);
            *out++ = '_';
        }
        if (!slash)
            break;
        *out++ = '/';
        part = slash + 1;
    }
    return VF_OK;
}

static int compare_names(const void *first, const void *second)
{
    const vf_found_job *a = *(vf_found_job *const *)first, *b = *(vf_found_job *const *)second;
    return vf_natural_order(a->job.name, b->job.name);
}

/* The last resort, as for URLs that differ only in their queries. */
static vf_status number_folders(vf_found_job **rivals, int count, vf_error *err)
{
    qsort(rivals, (size_t)count, sizeof(vf_found_job *), compare_names);
    for (int i = 1; i < count; i++) {
        char *numbered;
        if (asprintf(&numbered, "%s~%d", rivals[i]->folder, i + 1) < 0)
            return vf_fail_memory(err);
        free(rivals[i]->folder);
        rivals[i]->folder = numbered;
    }
    return VF_OK;
}

static bool extensions_differ(vf_found_job *const *rivals, int count)
{
    for (int i = 1; i < count; i++)
        if (strcmp(rivals[i - 1]->place.extension, rivals[i]->place.extension) == 0)
            return false;
    return true;
}

/* Whether the remedy changed any of them. Those lose their folder, to have it spelt again. */
static bool try_on_all(bool (*remedy)(vf_folder_spec *), vf_found_job *const *rivals, int count)
{
    bool changed = false;
    for (int i = 0; i < count; i++)
        if (remedy(&rivals[i]->place)) {
            free(rivals[i]->folder);
            rivals[i]->folder = NULL;
            changed = true;
        }
    return changed;
}

/* Changes at least one of the jobs that want the same folder. */
static vf_status separate(vf_found_job **rivals, int count, vf_error *err)
{
    if ((extensions_differ(rivals, count) && try_on_all(keep_extension, rivals, count)) ||
        try_on_all(keep_parent, rivals, count) || try_on_all(keep_extension, rivals, count))
        return VF_OK;
    return number_folders(rivals, count, err);
}

static int compare_folders(const void *first, const void *second)
{
    const vf_found_job *a = *(vf_found_job *const *)first, *b = *(vf_found_job *const *)second;
    const int order = strcmp(a->folder, b->folder);
    return order ? order : strcmp(a->place.extension, b->place.extension);
}

/* Sets *settled if no two jobs want one folder, which leaves them sorted. */
static vf_status settle(vf_found_job **jobs, int count, const vf_found *found, bool *settled,
                        vf_error *err)
{
    for (int i = 0; i < count; i++)
        if (!jobs[i]->folder)
            VF_TRY(spell_folder(jobs[i], found, err));
    qsort(jobs, (size_t)count, sizeof(vf_found_job *), compare_folders);
    *settled = true;
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && strcmp(jobs[first]->folder, jobs[end]->folder) == 0)
            end++;
        if (end - first > 1) {
            *settled = false;
            VF_TRY(separate(jobs + first, end - first, err));
        }
    }
    return VF_OK;
}

vf_status vf_assign_folders(vf_found *found, vf_found_job **sorted, vf_error *err)
{
    for (int i = 0; i < found->count; i++)
        sorted[i] = &found->jobs[i];
    /* A new folder may be one that a third job wants, so this goes on until none changes. */
    for (bool settled = false; !settled;)
        VF_TRY(settle(sorted, found->count, found, &settled, err));
    return VF_OK;
}
