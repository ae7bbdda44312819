#include "io/listing/folders.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/listing/names.h"
#include "io/name.h"
#include "io/path.h"

/* Where the parts that make the folder begin. */
static const char *start_of(vf_folder_spec spec)
{
    const char *start = spec.extension;
    for (int i = 0; i < spec.parts; i++) {
        const char *slash = memrchr(spec.path, '/', (size_t)(start - spec.path));
        if (!slash)
            return spec.path;
        start = slash;
    }
    return spec.parts ? start + 1 : start;
}

static bool keep_extension(vf_folder_spec *spec)
{
    if (!*spec->extension)
        return false;
    spec->parts += *spec->extension == '/';
    spec->extension = strchr(spec->extension, '\0');
    return true;
}

static bool keep_parent(vf_folder_spec *spec)
{
    if (start_of(*spec) == spec->path)
        return false;
    spec->parts++;
    return true;
}

/* Where results go beside the inputs, a.mp4 cannot be a folder too. */
static bool is_taken_by_input(const vf_listing_builder *builder, const char *folder)
{
    if (!strchr(folder, '.') || vf_media_by_name(folder) == VF_MEDIA_NONE)
        return false;
    char path[PATH_MAX];
    struct stat about;
    for (int i = 0; i < builder->output_count; i++)
        if (snprintf(path, sizeof path, "%s/%s", builder->outputs[i], folder) < PATH_MAX &&
            stat(path, &about) == 0 && S_ISREG(about.st_mode))
            return true;
    return false;
}

/* Whether the last part of the folder cannot be a directory of that name. */
static bool has_reserved_name(const char *folder, const vf_listing_builder *builder)
{
    const char *last = vf_path_last(folder);
    return strcmp(last, ".") == 0 || strcmp(last, "..") == 0 || vf_is_output_name(last) ||
           is_taken_by_input(builder, folder);
}

/* A part that cannot be a directory keeps its extension or, failing that, gains an underscore. */
static vf_status make_name(vf_pending_job *job, const vf_listing_builder *builder, vf_error *err)
{
    const char *part = start_of(job->spec), *end = job->spec.extension;
    free(job->folder);
    char *out = job->folder = calloc(2 * (size_t)(end - part) + 1, 1);
    if (!out)
        return vf_fail_memory(err);
    while (part < end) {
        const char *slash = memchr(part, '/', (size_t)(end - part));
        out = mempcpy(out, part, (size_t)((slash ? slash : end) - part));
        if (has_reserved_name(job->folder, builder)) {
            if (!slash && keep_extension(&job->spec))
                return make_name(job, builder, err);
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
    const vf_pending_job *a = *(vf_pending_job *const *)first,
                         *b = *(vf_pending_job *const *)second;
    return vf_natural_order(a->job.name, b->job.name);
}

/* The last resort, as for URLs that differ only in their queries. */
static vf_status number_folders(vf_pending_job **colliding, int count, vf_error *err)
{
    qsort(colliding, (size_t)count, sizeof(vf_pending_job *), compare_names);
    for (int i = 1; i < count; i++) {
        char *numbered;
        if (asprintf(&numbered, "%s~%d", colliding[i]->folder, i + 1) < 0)
            return vf_fail_memory(err);
        free(colliding[i]->folder);
        colliding[i]->folder = numbered;
    }
    return VF_OK;
}

static bool extensions_differ(vf_pending_job *const *colliding, int count)
{
    for (int i = 1; i < count; i++)
        if (strcmp(colliding[i - 1]->spec.extension, colliding[i]->spec.extension) == 0)
            return false;
    return true;
}

/* Whether it changed any job's spec. Those jobs lose their folder, so that it is named again. */
static bool try_on_all(bool (*lengthen)(vf_folder_spec *), vf_pending_job *const *colliding,
                       int count)
{
    bool changed = false;
    for (int i = 0; i < count; i++)
        if (lengthen(&colliding[i]->spec)) {
            free(colliding[i]->folder);
            colliding[i]->folder = NULL;
            changed = true;
        }
    return changed;
}

/* Changes at least one of the jobs that want the same folder. */
static vf_status separate(vf_pending_job **colliding, int count, vf_error *err)
{
    if ((extensions_differ(colliding, count) && try_on_all(keep_extension, colliding, count)) ||
        try_on_all(keep_parent, colliding, count) || try_on_all(keep_extension, colliding, count))
        return VF_OK;
    return number_folders(colliding, count, err);
}

static int compare_folders(const void *first, const void *second)
{
    const vf_pending_job *a = *(vf_pending_job *const *)first,
                         *b = *(vf_pending_job *const *)second;
    const int order = strcmp(a->folder, b->folder);
    return order ? order : strcmp(a->spec.extension, b->spec.extension);
}

/* Sets *unique if no two jobs want one folder, which leaves them sorted. */
static vf_status resolve_collisions(vf_pending_job **jobs, int count,
                                    const vf_listing_builder *builder, bool *unique, vf_error *err)
{
    for (int i = 0; i < count; i++)
        if (!jobs[i]->folder)
            VF_TRY(make_name(jobs[i], builder, err));
    qsort(jobs, (size_t)count, sizeof(vf_pending_job *), compare_folders);
    *unique = true;
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && strcmp(jobs[first]->folder, jobs[end]->folder) == 0)
            end++;
        if (end - first > 1) {
            *unique = false;
            VF_TRY(separate(jobs + first, end - first, err));
        }
    }
    return VF_OK;
}

vf_status vf_assign_folders(vf_listing_builder *builder, vf_pending_job **sorted, vf_error *err)
{
    for (int i = 0; i < builder->count; i++)
        sorted[i] = &builder->jobs[i];
    /* A new folder may be one that a third job wants, so this goes on until none changes. */
    for (bool unique = false; !unique;)
        VF_TRY(resolve_collisions(sorted, builder->count, builder, &unique, err));
    return VF_OK;
}
