#include "io/store/identity.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <libavutil/hash.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "io/name.h"
#include "io/store/json.h"
#include "io/text.h"

enum { SAMPLE_SIZE = 7 };

vf_digest vf_digest_of(const char *text)
{
    vf_digest digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64,
             crc64_ecma_refl(0, (const unsigned char *)text, strlen(text)));
    return digest;
}

vf_digest vf_fingerprint(const vf_input_file *files, int count, bool whole_names)
{
    vf_digest fingerprint = { "" };
    struct AVHashContext *hash = NULL;
    if (av_hash_alloc(&hash, "MD5") != 0)
        return fingerprint;
    av_hash_init(hash);
    for (const vf_input_file *file = files; file < files + count; file++) {
        const char *name = whole_names ? file->name : vf_path_last(file->name);
        char state[64];
        snprintf(state, sizeof state, "%lld %lld %ld", (long long)file->size,
                 (long long)file->modified.tv_sec, file->modified.tv_nsec);
        av_hash_update(hash, (const uint8_t *)name, strlen(name) + 1);
        av_hash_update(hash, (const uint8_t *)state, strlen(state) + 1);
    }
    av_hash_final_hex(hash, (uint8_t *)fingerprint.text, sizeof fingerprint.text);
    av_hash_freep(&hash);
    return fingerprint;
}

static vf_input_type read_file_state(const char *name, vf_input_file *file)
{
    struct stat about;
    vf_input_type type = VF_INPUT_LIVE;
    *file = (vf_input_file){ .name = name };
    if (vf_is_standard_stream(name))
        type = VF_INPUT_LIVE;
    else if (stat(name, &about) != 0 || S_ISDIR(about.st_mode))
        type = strstr(name, "://") ? VF_INPUT_URL : VF_INPUT_MISSING;
    else if (S_ISREG(about.st_mode))
        *file = (vf_input_file){ name, realpath(name, NULL), true, about.st_size, about.st_mtim };
    if (!file->path)
        file->path = vf_hide_secrets(name);
    return file->is_regular ? VF_INPUT_FILES : type;
}

vf_status vf_identity_read(vf_identity *identity, const char *name, const char *const *inputs,
                           int count, vf_error *err)
{
    *identity = (vf_identity){ .name = vf_hide_secrets(name), .tag = vf_url_tag(name) };
    if (count == 1 && vf_is_pattern(inputs[0]) &&
        vf_pattern_expand(inputs[0], &identity->numbered, &(vf_error){ 0 }) == VF_OK) {
        inputs = (const char *const *)identity->numbered.names;
        count = identity->numbered.count;
    }
    identity->files = calloc((size_t)count, sizeof *identity->files);
    if (!identity->name || !identity->files)
        return vf_fail_memory(err);
    for (int i = 0; i < count; i++) {
        vf_input_file *file = &identity->files[identity->count++];
        const vf_input_type type = read_file_state(inputs[i], file);
        identity->type = MAX(identity->type, type);
        if (!file->path)
            return vf_fail_memory(err);
    }
    if (identity->type == VF_INPUT_FILES)
        identity->fingerprint = vf_fingerprint(identity->files, count, false);
    return VF_OK;
}

void vf_identity_refine(vf_identity *identity, const vf_source *source)
{
    if (identity->type != VF_INPUT_URL)
        return;
    identity->files->size = source->download_size;
    if (source->type == VF_SOURCE_LIVE)
        identity->type = VF_INPUT_LIVE;
}

void vf_identity_free(vf_identity *identity)
{
    for (int i = 0; i < identity->count; i++)
        free(identity->files[i].path);
    free(identity->files);
    free(identity->name);
    vf_numbered_files_free(&identity->numbered);
    *identity = (vf_identity){ 0 };
}

/* A hidden key in a URL may be all that tells two videos of a server apart. A digest of the key
 * could reveal it, so the download's size is used instead. */
static vf_digest digest_at(const vf_identity *identity, int64_t index)
{
    const vf_input_file *file = &identity->files[index];
    if (identity->type != VF_INPUT_URL || identity->tag ||
        !strstr(file->path + strcspn(file->path, "?;&="), "***"))
        return vf_digest_of(file->path);
    vf_digest digest = vf_digest_of(file->path);
    snprintf(digest.text + 8, sizeof digest.text - 8, "%08llx", (long long)file->size);
    return digest;
}

static json_t *sample_of(const vf_identity *identity)
{
    const int64_t size = MIN(identity->count, SAMPLE_SIZE);
    json_t *sample = json_array();
    for (int64_t i = 0; i < size; i++) {
        const vf_digest digest = digest_at(identity, (2 * i + 1) * identity->count / (2 * size));
        if (json_array_append_new(sample, json_string(digest.text)) != 0) {
            json_decref(sample);
            return NULL;
        }
    }
    return sample;
}

json_t *vf_identity_json(const vf_identity *identity)
{
    char path[PATH_MAX];
    json_t *record = json_object();
    int failed = vf_json_set_name(record, "input", identity->name);
    if (!vf_is_standard_stream(identity->name) && realpath(identity->name, path))
        failed |= vf_json_set_name(record, "path", path);
    if (identity->type == VF_INPUT_LIVE)
        failed |= json_object_set_new(record, "live", json_true());
    else
        failed |= json_object_set_new(record, "sample", sample_of(identity));
    if (identity->tag)
        failed |= json_object_set_new(record, "tag", json_integer(identity->tag));
    if (*identity->fingerprint.text)
        failed |=
            json_object_set_new(record, "fingerprint", json_string(identity->fingerprint.text));
    return vf_json_unless(failed, record);
}

json_t *vf_identity_files_json(const vf_identity *identity)
{
    json_t *files = json_array();
    int failed = 0;
    for (const vf_input_file *f = identity->files; f < identity->files + identity->count; f++) {
        json_t *entry = json_pack("{so}", "name", vf_json_text(f->name));
        failed |= vf_json_set_name(entry, "path", f->path);
        if (f->is_regular)
            failed |= json_object_update_new(
                entry, json_pack("{sI sI sI}", "size", (json_int_t)f->size, "mtime",
                                 (json_int_t)f->modified.tv_sec, "mtime_nsec",
                                 (json_int_t)f->modified.tv_nsec));
        failed |= json_array_append_new(files, entry);
    }
    return vf_json_unless(failed, files);
}

static bool has_most_of(const vf_identity *identity, const json_t *sample)
{
    size_t found = 0;
    for (int i = 0; i < identity->count; i++) {
        const vf_digest digest = digest_at(identity, i);
        found += vf_json_lists(sample, digest.text);
    }
    return 2 * found > json_array_size(sample);
}

bool vf_identity_matches(const vf_identity *identity, const json_t *record)
{
    char *name = vf_json_get_name(record, "input");
    const bool same_name =
        name && (strcmp(name, identity->name) == 0 || strcmp(name, identity->files[0].name) == 0);
    free(name);
    if (json_object_get(record, "tag") && vf_json_integer(record, "tag") != identity->tag)
        return false;
    if (identity->type == VF_INPUT_LIVE)
        return same_name && json_is_true(json_object_get(record, "live"));
    return (same_name && vf_is_unchanged(identity, record)) ||
           has_most_of(identity, json_object_get(record, "sample"));
}

bool vf_is_unchanged(const vf_identity *identity, const json_t *record)
{
    return *identity->fingerprint.text &&
           vf_json_has(record, "fingerprint", identity->fingerprint.text);
}
