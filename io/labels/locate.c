#include "io/labels/locate.h"

#include <libavutil/avstring.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/labels/unicode.h"
#include "io/path.h"

/* The images below a folder. Each map gives a list of their indices for a case-folded path. */
typedef struct {
    vf_annotations files;
    json_t *whole; /* from the folder, and from its images/ */
    json_t *ends;  /* every ending that starts at a slash, with and without the extension */
    json_t *taken; /* the names of the label file, by the path that each has been given */
} file_index;

static const char *after_slash(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

/* Two files are enough to show that a name is ambiguous. */
static bool add(json_t *map, const char *key, int file)
{
    if (!json_object_get(map, key))
        json_object_set_new_nocheck(map, key, json_array());
    json_t *files = json_object_get(map, key);
    return json_array_size(files) == 2 || json_array_append_new(files, json_integer(file)) == 0;
}

static bool add_ends(json_t *map, const char *path, int file)
{
    while (path && add(map, path, file))
        path = after_slash(path);
    return !path;
}

static bool add_file(file_index *index, const char *folder, int file)
{
    const char *below = index->files.images[file].name + strlen(folder);
    char *key = vf_case_folded(below + strspn(below, "/"));
    const char *in_images;
    bool added = key && add(index->whole, key, file) && add_ends(index->ends, key, file) &&
                 (!av_strstart(key, "images/", &in_images) || add(index->whole, in_images, file));
    if (added) {
        key[vf_path_extension(key) - key] = '\0';
        added = add_ends(index->ends, key, file);
    }
    free(key);
    return added;
}

/* A folder that cannot be read gives an empty index. */
static vf_status make_index(file_index *index, const char *folder, vf_error *err)
{
    index->whole = json_object();
    index->ends = json_object();
    if (vf_read_image_folder(folder, &index->files, err) == VF_ERR_MEMORY)
        return VF_ERR_MEMORY;
    for (int file = 0; file < index->files.count; file++)
        if (!add_file(index, folder, file))
            return vf_fail_memory(err);
    return VF_OK;
}

/* A file in another folder of the same name, as val/1.jpg is for train/1.jpg, never matches. */
static const json_t *matches_of(const file_index *index, const char *key)
{
    const json_t *files = json_object_get(index->whole, key);
    files = files ? files : json_object_get(index->ends, key);
    while (!files && (key = after_slash(key)))
        files = json_object_get(index->whole, key);
    return files;
}

static const char *path_of(const file_index *index, const json_t *files, size_t i)
{
    return index->files.images[json_integer_value(json_array_get(files, i))].name;
}

/* Leaves *path alone if nothing matches. */
static vf_status search(const vf_annotations *labels, const vf_annotated_image *image,
                        const file_index *index, const char **path, vf_error *err)
{
    char *key = vf_case_folded(image->name);
    if (!key)
        return vf_fail_memory(err);
    const json_t *files = matches_of(index, key);
    free(key);
    if (json_array_size(files) > 1)
        return vf_refuse_at(labels, image->where, err,
                            "%s may be %s or %s; give its folder with --images", image->name,
                            path_of(index, files, 0), path_of(index, files, 1));
    if (files)
        *path = path_of(index, files, 0);
    return VF_OK;
}

static vf_status locate(const vf_annotations *labels, vf_annotated_image *image, const char *folder,
                        const char *searched, file_index *index, vf_error *err)
{
    const vf_path given = vf_path_in(*image->name == '/' ? "" : folder, image->name);
    const char *path = given.text;
    if (access(path, F_OK) != 0) {
        if (!index->whole)
            VF_TRY(make_index(index, searched, err));
        VF_TRY(search(labels, image, index, &path, err));
    }
    const char *key = path + (av_strstart(path, "./", NULL) ? 2 : 0);
    const char *other = json_string_value(json_object_get(index->taken, key));
    if (other)
        return vf_refuse_at(labels, image->where, err, "%s and %s would both be %s", other,
                            image->name, path);
    const int failed =
        json_object_set_new_nocheck(index->taken, key, json_string_nocheck(image->name));
    free(image->name);
    image->name = strdup(path);
    return image->name && !failed ? VF_OK : vf_fail_memory(err);
}

vf_status vf_locate_images(vf_annotations *labels, const char *folder, const char *searched,
                           vf_error *err)
{
    file_index index = { .taken = json_object() };
    vf_status status = VF_OK;
    for (int i = 0; i < labels->count && status == VF_OK; i++)
        status =
            locate(labels, &labels->images[i], folder, *searched ? searched : ".", &index, err);
    vf_annotations_free(&index.files);
    json_decref(index.whole);
    json_decref(index.ends);
    json_decref(index.taken);
    return status;
}
