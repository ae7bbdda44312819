#include "io/output/origin.h"

#include <libavutil/hash.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/name.h"
#include "io/output/json.h"
#include "io/text.h"

vf_version vf_version_of(const char *path)
{
    struct stat file;
    if (vf_is_standard_stream(path) || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return (vf_version){ .is_plain = false };
    return (vf_version){ true, file.st_size, file.st_mtim };
}

json_t *vf_version_json(vf_version version)
{
    if (!version.is_plain)
        return NULL;
    return json_pack("{sI sI sI}", "size", (json_int_t)version.size, "mtime",
                     (json_int_t)version.modified.tv_sec, "mtime_nsec",
                     (json_int_t)version.modified.tv_nsec);
}

vf_status vf_origin_take(vf_origin *origin, const vf_listed_job *job, vf_error *err)
{
    *origin = (vf_origin){ .files = vf_job_files_of(job) };
    origin->versions = calloc((size_t)origin->files.count, sizeof *origin->versions);
    if (!origin->versions)
        return vf_fail_memory(err);
    for (int i = 0; i < origin->files.count; i++)
        origin->versions[i] = vf_version_of(origin->files.names[i]);
    return VF_OK;
}

void vf_origin_free(vf_origin *origin)
{
    vf_job_files_free(&origin->files);
    free(origin->versions);
    json_decref(origin->inputs);
    *origin = (vf_origin){ 0 };
}

vf_fingerprint vf_origin_fingerprint(const vf_origin *origin)
{
    vf_fingerprint fingerprint = { "" };
    struct AVHashContext *hash = NULL;
    if (av_hash_alloc(&hash, "MD5") != 0)
        return fingerprint;
    av_hash_init(hash);
    int i = 0;
    for (; i < origin->files.count && origin->versions[i].is_plain; i++) {
        const char *name = origin->files.names[i];
        const vf_version version = origin->versions[i];
        char state[64];
        snprintf(state, sizeof state, "%lld %lld %ld", (long long)version.size,
                 (long long)version.modified.tv_sec, version.modified.tv_nsec);
        av_hash_update(hash, (const uint8_t *)name, strlen(name) + 1);
        av_hash_update(hash, (const uint8_t *)state, strlen(state) + 1);
    }
    if (i == origin->files.count)
        av_hash_final_hex(hash, (uint8_t *)fingerprint.text, sizeof fingerprint.text);
    av_hash_freep(&hash);
    return fingerprint;
}

static int add_entry(json_t *inputs, const char *name, vf_version version)
{
    char path[PATH_MAX];
    json_t *entry = json_pack("{so}", "name", vf_json_text(name));
    int failed =
        vf_json_set_name(entry, "path", version.is_plain && realpath(name, path) ? path : name);
    if (version.is_plain)
        failed |= json_object_update_new(entry, vf_version_json(version));
    return failed | json_array_append_new(inputs, entry);
}

json_t *vf_origin_inputs(vf_origin *origin)
{
    if (origin->inputs)
        return origin->inputs;
    origin->inputs = json_array();
    for (int i = 0; origin->inputs && i < origin->files.count; i++)
        if (add_entry(origin->inputs, origin->files.names[i], origin->versions[i]) != 0) {
            json_decref(origin->inputs);
            origin->inputs = NULL;
        }
    return origin->inputs;
}

static const char *text_of(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text ? text : "";
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool same_state(const json_t *a, const json_t *b)
{
    return agree(a, b, "size") && agree(a, b, "mtime") && agree(a, b, "mtime_nsec");
}

static bool same_input(const json_t *a, const json_t *b)
{
    const bool raw = json_object_get(a, "path_base64") || json_object_get(b, "path_base64");
    const bool moved = agree(a, b, "name") && same_state(a, b);
    return moved || agree(a, b, raw ? "path_base64" : "path");
}

/* How many of b's entries are in a too, in the same order, when they are looked up by this key. */
static size_t count_shared(const json_t *a, const json_t *b, const char *key)
{
    json_t *places = json_object();
    for (size_t i = json_array_size(a); i-- > 0;)
        json_object_set_new(places, text_of(json_array_get(a, i), key),
                            json_integer((json_int_t)i));
    size_t shared = 0, next = 0;
    for (size_t i = 0; i < json_array_size(b); i++) {
        const json_t *entry = json_array_get(b, i);
        const json_t *found = json_object_get(places, text_of(entry, key));
        const size_t first = found ? (size_t)json_integer_value(found) : next;
        const size_t place = first > next ? first : next;
        if (same_input(json_array_get(a, place), entry)) {
            shared++;
            next = place + 1;
        }
    }
    json_decref(places);
    return shared;
}

bool vf_origin_matches(const json_t *a, const json_t *b)
{
    const size_t half =
        (json_array_size(a) < json_array_size(b) ? json_array_size(a) : json_array_size(b)) / 2;
    return count_shared(a, b, "path") > half || count_shared(a, b, "name") > half;
}

bool vf_origin_unchanged(const json_t *a, const json_t *b)
{
    if (json_array_size(a) != json_array_size(b))
        return false;
    for (size_t i = 0; i < json_array_size(a); i++) {
        const json_t *first = json_array_get(a, i), *second = json_array_get(b, i);
        if (!same_input(first, second) || !same_state(first, second))
            return false;
    }
    return true;
}

const char *vf_origin_path(const json_t *inputs)
{
    const char *path = text_of(json_array_get(inputs, 0), "path");
    return *path ? path : "unknown";
}
