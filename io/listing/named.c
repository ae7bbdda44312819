#include "io/listing/named.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/array.h"
#include "io/ffmpeg/bytes.h"
#include "io/file.h"
#include "io/input/image/pattern.h"
#include "io/listing/list.h"
#include "io/listing/names.h"
#include "io/listing/search.h"
#include "io/name.h"
#include "io/path.h"

enum { ALL_PARTS = INT_MAX / 2, LONGEST_CAMERA_NAME = 200 };

typedef struct {
    vf_listing_builder *builder;
    const vf_listing_request *request;
    char cwd[PATH_MAX], real_root[PATH_MAX];
    const char *root_path;
    bool reads_stdin, searched;

    const char **images;
    int image_count, image_job;
} finder;

/* For names that lie in no directory. */
static const struct stat no_directory, camera_names = { .st_ino = 1 };

/* The root and the input may each be named through links, so their real paths count too. */
static vf_status path_below_root(finder *f, const char *name, bool is_directory, const char **path,
                                 vf_error *err)
{
    const vf_path parent = vf_path_parent(name);
    char real[PATH_MAX];
    const char *below = vf_path_below(f->root_path, *path);
    if (!below && realpath(is_directory ? name : parent.text, real) &&
        (below = vf_path_below(f->real_root, real))) {
        below = vf_builder_own(f->builder,
                               vf_path_normalise(below, is_directory ? "" : vf_path_last(name)));
        if (!below)
            return vf_fail_memory(err);
    }
    if (!below)
        return vf_fail(err, VF_ERR_USAGE, "%s: is not below --root %s", name, f->request->root);
    *path = below;
    return VF_OK;
}

static vf_status folder_spec_of(finder *f, const char *name, bool is_directory,
                                vf_folder_spec *spec, vf_error *err)
{
    const char *path = vf_builder_own(f->builder, vf_path_normalise(f->cwd, name));
    if (!path)
        return vf_fail_memory(err);
    if (f->root_path)
        VF_TRY(path_below_root(f, name, is_directory, &path, err));
    *spec = is_directory ? (vf_folder_spec){ path, strchr(path, '\0'), 0 }
                         : (vf_folder_spec){ path, vf_path_extension(path), 1 };
    if (f->root_path)
        spec->parts = ALL_PARTS;
    return VF_OK;
}

static vf_status add_once(finder *f, const char *name, const struct stat *directory,
                          vf_folder_spec spec, vf_error *err)
{
    bool is_new;
    const char *entry = directory == &no_directory ? name : vf_path_last(name);
    if (!vf_file_set_add_entry(&f->builder->seen, directory, entry, &is_new))
        return vf_fail_memory(err);
    return is_new ? vf_builder_add(f->builder, (vf_listed_job){ .name = name }, spec, err) : VF_OK;
}

static vf_status add_file(finder *f, const char *name, vf_folder_spec spec, vf_error *err)
{
    const vf_path parent = vf_path_parent(name);
    struct stat directory;
    const bool exists = stat(parent.text, &directory) == 0;
    return add_once(f, name, exists ? &directory : &no_directory, spec, err);
}

/* frames/%05d.png is better called frames than %05d. */
static vf_status add_pattern(finder *f, const char *name, vf_folder_spec spec, vf_error *err)
{
    const char *slash = strrchr(spec.path, '/');
    if (slash && !f->root_path)
        spec.extension = slash;
    return add_file(f, name, spec, err);
}

/* The job is named after its first image. An image may well be given twice. */
static vf_status add_image(finder *f, const char *name, vf_folder_spec spec, vf_error *err)
{
    if (!VF_APPEND(f->images, f->image_count, name))
        return vf_fail_memory(err);
    if (f->image_count > 1)
        return VF_OK;
    f->image_job = f->builder->count;
    return vf_builder_add(f->builder, (vf_listed_job){ .name = name }, spec, err);
}

static vf_status add_url(finder *f, const char *url, vf_error *err)
{
    const char *path = vf_builder_own(f->builder, vf_path_of_url(url));
    if (!path)
        return vf_fail_memory(err);
    const bool is_host = !strchr(path, '/');
    const vf_folder_spec spec = { path, is_host ? strchr(path, '\0') : vf_path_extension(path), 1 };
    return add_once(f, url, &no_directory, spec, err);
}

/* The URL of NAME=URL, or NULL. A name begins like a word, so that a line which was commented out
 * names no camera. */
static const char *url_after_name(const char *text)
{
    const char *sign = text + strcspn(text, "=/");
    if (*sign != '=' || (isascii(*text) && !isalnum(*text)))
        return NULL;
    const char *url = sign + 1 + strspn(sign + 1, " \t");
    return vf_is_url(url) && access(text, F_OK) != 0 ? url : NULL;
}

static vf_status add_camera(finder *f, const char *text, const char *url, vf_error *err)
{
    size_t length = strcspn(text, "=");
    while (isblank((unsigned char)text[length - 1]))
        length--;
    const char *name = vf_builder_own(f->builder, strndup(text, length));
    bool is_new;
    if (!name || !vf_file_set_add_entry(&f->builder->seen, &camera_names, name, &is_new))
        return vf_fail_memory(err);
    if (length > LONGEST_CAMERA_NAME)
        return vf_fail(err, VF_ERR_USAGE, "%.40s...: a camera's name may have %d bytes", name,
                       LONGEST_CAMERA_NAME);
    if (!is_new)
        return vf_fail(err, VF_ERR_USAGE, "%s: two cameras have this name", name);
    VF_TRY(vf_builder_add(f->builder, (vf_listed_job){ .name = name },
                          (vf_folder_spec){ name, name + length, 1 }, err));
    return vf_builder_set_inputs(f->builder, f->builder->count - 1, &url, 1, err);
}

static vf_status reserve_stdin(finder *f, vf_error *err)
{
    if (f->reads_stdin)
        return vf_fail(err, VF_ERR_USAGE,
                       "'-' is given twice, but standard input can be read once");
    f->reads_stdin = true;
    return VF_OK;
}

static vf_status add_stdin(finder *f, const char *name, vf_error *err)
{
    static const char path[] = "stdin";
    VF_TRY(reserve_stdin(f, err));
    return add_once(f, name, &no_directory, (vf_folder_spec){ path, strchr(path, '\0'), 1 }, err);
}

static vf_status add_name(finder *f, const char *name, vf_error *err)
{
    if (vf_is_standard_stream(name))
        return add_stdin(f, name, err);
    const char *url = url_after_name(name);
    if (url)
        return add_camera(f, name, url, err);
    /* Also one that is mistyped or commented out, whose folder must not show its password either.
     */
    if (strstr(name, "://") && access(name, F_OK) != 0)
        return add_url(f, name, err);

    const bool is_directory = vf_is_directory(name);
    vf_folder_spec spec = { "", "", 0 };
    VF_TRY(folder_spec_of(f, name, is_directory, &spec, err));
    f->searched |= is_directory;
    if (is_directory)
        return vf_search_directory(f->builder, name, spec, err);
    if (vf_is_pattern(name))
        return add_pattern(f, name, spec, err);
    if (vf_media_of_file(name) == VF_MEDIA_IMAGE)
        return add_image(f, name, spec, err);
    return add_file(f, name, spec, err);
}

static vf_status add_list(finder *f, vf_error *err)
{
    if (vf_is_standard_stream(f->request->from))
        VF_TRY(reserve_stdin(f, err));
    vf_list list;
    const vf_status status = vf_list_read(&list, f->request->from, f->request->nul_separated, err);
    if (list.text && !vf_builder_own(f->builder, list.text))
        return vf_fail_memory(err);
    VF_TRY(status);
    for (const char *name; (name = vf_list_next(&list));)
        VF_TRY(add_name(f, name, err));
    return VF_OK;
}

static vf_status find_root(finder *f, const char *root, vf_error *err)
{
    struct stat about;
    const bool exists = realpath(root, f->real_root) && stat(root, &about) == 0;
    if (!exists || !S_ISDIR(about.st_mode))
        return vf_fail(err, VF_ERR_USAGE, "--root %s: %s", root,
                       strerror(exists ? ENOTDIR : errno));
    f->root_path = vf_builder_own(f->builder, vf_path_normalise(f->cwd, root));
    return f->root_path ? VF_OK : vf_fail_memory(err);
}

static vf_status add_all(finder *f, vf_error *err)
{
    if (!getcwd(f->cwd, sizeof f->cwd))
        *f->cwd = '\0'; /* it was removed, and absolute names still work */
    if (f->request->root)
        VF_TRY(find_root(f, f->request->root, err));
    for (int i = 0; i < f->request->count; i++)
        VF_TRY(add_name(f, f->request->names[i], err));
    if (f->request->from)
        VF_TRY(add_list(f, err));
    if (!f->image_count)
        return VF_OK;
    return vf_builder_set_inputs(f->builder, f->image_job, f->images, f->image_count, err);
}

vf_status vf_add_named_inputs(vf_listing_builder *builder, const vf_listing_request *request,
                              bool *only_direct, vf_error *err)
{
    finder f = { .builder = builder, .request = request };
    const vf_status status = add_all(&f, err);
    free(f.images);
    *only_direct = !f.searched && !request->from;
    return status;
}
