#include "io/output/folder/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/output/settings.h"

enum { FORMAT = 1 };

/* What a manifest holds unless it says otherwise. */
enum { ONLY_FLOW = 1 << VF_TO_FLOW };

/* What it takes, beside the settings, to make a tensor of this input again. */
static json_t *describe_tensor(const vf_output_job *job)
{
    static const char *const matrices[] = {
        [VF_MATRIX_BT601] = "bt601", [VF_MATRIX_BT709] = "bt709", [VF_MATRIX_BT2020] = "bt2020"
    };
    static const char *const models[] = {
        [VF_MODEL_GREY] = "gray", [VF_MODEL_YUV] = "yuv", [VF_MODEL_RGB] = "rgb"
    };
    const vf_source *source = job->source;
    const vf_rect crop = job->settings->framing.crop;
    const vf_size from = crop.width ? (vf_size){ crop.width, crop.height } : source->size;
    return json_pack(
        "{ss ss ss s{ss s[ii] s[ii]} ss}", "source", models[source->model], "color_matrix",
        source->model == VF_MODEL_YUV ? matrices[source->matrix] : "none", "color_range",
        source->full_range ? "full" : "limited", "resize", "filter",
        vf_same_size(from, job->size) ? "none" : "triangle", "from", from.width, from.height, "to",
        job->size.width, job->size.height, "normalization", "map((value - offset) * scale)");
}

vf_status vf_manifest_start(vf_manifest *manifest, const vf_output_job *job, vf_error *err)
{
    manifest->count = 0;
    manifest->holds = 0;
    manifest->strangers = json_object();
    manifest->document =
        json_pack("{si sO ss si si so}", "format", FORMAT, "inputs", vf_origin_inputs(job->origin),
                  "device", job->device, "width", job->size.width, "height", job->size.height,
                  "settings", json_deep_copy(job->described));
    if (job->settings->tensor.enabled &&
        json_object_set_new(manifest->document, "tensor", describe_tensor(job)) != 0)
        return vf_fail_memory(err);
    return manifest->document && manifest->strangers ? VF_OK : vf_fail_memory(err);
}

void vf_manifest_free(vf_manifest *manifest)
{
    json_decref(manifest->document);
    json_decref(manifest->strangers);
    manifest->document = manifest->strangers = NULL;
    while (manifest->count > 0)
        free(manifest->files[--manifest->count].marks);
}

const json_t *vf_manifest_inputs(const vf_manifest *manifest)
{
    return json_object_get(manifest->document, "inputs");
}

bool vf_manifest_owns(const vf_manifest *manifest, const char *name)
{
    for (int i = 0; i < manifest->count; i++)
        if (vf_series_holds(&manifest->files[i], name))
            return !json_object_get(manifest->strangers, name);
    return false;
}

int64_t vf_manifest_count_files(const vf_manifest *manifest)
{
    int64_t files = 0;
    for (int i = 0; i < manifest->count; i++)
        files += vf_series_count(&manifest->files[i]);
    return files;
}

bool vf_manifest_is_finished(const vf_manifest *manifest)
{
    return vf_json_is_finished(manifest->document, "state");
}

bool vf_manifest_agrees(const vf_manifest *a, const vf_manifest *b)
{
    static const char *const keys[] = { "device", "width", "height" };
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (!json_equal(json_object_get(a->document, keys[i]),
                        json_object_get(b->document, keys[i])))
            return false;
    return vf_origin_unchanged(vf_manifest_inputs(a), vf_manifest_inputs(b)) &&
           !vf_settings_differ(json_object_get(a->document, "settings"),
                               json_object_get(b->document, "settings"), &(vf_change){ 0 });
}

static bool read_series(vf_series *series, json_t *entry)
{
    static const json_int_t most_frames = 1LL << 53;
    const char *name, *marks = NULL;
    json_int_t first = 0, last = 0, every = 1;
    series->marks = NULL;
    if (json_unpack(entry, "{ss}", "name", &name) != 0 &&
        json_unpack(entry, "{ss sI sI sI s?s}", "pattern", &name, "first", &first, "last", &last,
                    "every", &every, "present", &marks) != 0)
        return false;
    series->numbers = (vf_numbers){ first, last, every };
    if (snprintf(series->pattern.text, sizeof series->pattern.text, "%s", name) > NAME_MAX ||
        strchr(name, '/') || first < 0 || last > most_frames || every < 1)
        return false;
    if (marks && (int64_t)strlen(marks) == vf_numbers_count(series->numbers))
        series->marks = strdup(marks);
    return !marks || series->marks;
}

static bool read_strangers(vf_manifest *manifest)
{
    const json_t *names = json_object_get(manifest->document, "except");
    manifest->strangers = json_object();
    int failed = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        failed |= json_object_set_new(manifest->strangers,
                                      json_string_value(json_array_get(names, i)), json_true());
    return !failed;
}

static unsigned read_holds(const json_t *names)
{
    unsigned holds = names ? 0 : ONLY_FLOW;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        for (vf_destination to = 0; name && to < VF_DESTINATIONS; to++)
            if (strcmp(name, vf_destinations[to].name) == 0)
                holds |= 1U << to;
    }
    return holds;
}

static bool read_files(vf_manifest *manifest)
{
    const json_t *files = json_object_get(manifest->document, "files");
    if (!json_is_array(files) || json_array_size(files) > VF_MAX_SERIES)
        return false;
    for (size_t i = 0; i < json_array_size(files); i++)
        if (!read_series(&manifest->files[manifest->count++], json_array_get(files, i)))
            return false;
    manifest->holds = read_holds(json_object_get(manifest->document, "holds"));
    return read_strangers(manifest);
}

static vf_status refuse_damaged(const vf_directory *directory, const char *name, const char *cause,
                                vf_error *err)
{
    char reason[512];
    snprintf(reason, sizeof reason,
             "damaged, or not written by vflow (%s); empty the folder or choose another", cause);
    return vf_directory_fail(directory, name, reason, err);
}

static vf_status parse(vf_manifest *manifest, FILE *file, const vf_directory *directory,
                       const char *name, vf_error *err)
{
    manifest->document = json_loadf(file, 0, NULL);
    if (!manifest->document)
        return refuse_damaged(directory, name, ferror(file) ? strerror(errno) : "invalid JSON",
                              err);
    const json_int_t format = json_integer_value(json_object_get(manifest->document, "format"));
    if (format > FORMAT)
        return vf_directory_fail(directory, name,
                                 "written by a newer vflow; use that one, or choose another folder",
                                 err);
    if (format != FORMAT)
        return refuse_damaged(directory, name, "no format version", err);
    if (!json_is_array(vf_manifest_inputs(manifest)))
        return refuse_damaged(directory, name, "no list of inputs", err);
    return read_files(manifest) ? VF_OK
                                : refuse_damaged(directory, name, "no valid list of files", err);
}

vf_status vf_manifest_load(vf_manifest *manifest, const vf_directory *directory, const char *name,
                           vf_error *err)
{
    manifest->document = manifest->strangers = NULL;
    manifest->count = 0;
    /* Without O_NONBLOCK, a FIFO of this name would hang. */
    const int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return VF_OK;
    if (fd < 0)
        return vf_directory_fail(directory, name, strerror(errno), err);
    FILE *file = fdopen(fd, "r");
    if (!file) {
        close(fd);
        return vf_fail_memory(err);
    }
    const vf_status status = parse(manifest, file, directory, name, err);
    fclose(file);
    if (status != VF_OK)
        vf_manifest_free(manifest);
    return status;
}

static json_t *describe_series(const vf_series *series)
{
    const vf_numbers n = series->numbers;
    if (!vf_pattern_is_numbered(&series->pattern))
        return json_pack("{ss}", "name", series->pattern.text);
    return json_pack("{ss sI sI sI ss*}", "pattern", series->pattern.text, "first",
                     (json_int_t)n.first, "last", (json_int_t)n.last, "every", (json_int_t)n.every,
                     "present", series->marks);
}

static int add_holds(json_t *document, unsigned holds)
{
    if (holds == ONLY_FLOW)
        return 0;
    json_t *names = json_array();
    int failed = 0;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        if (holds & 1U << to)
            failed |= json_array_append_new(names, json_string(vf_destinations[to].name));
    return failed | json_object_set_new(document, "holds", names);
}

static int add_files(json_t *document, const vf_manifest *manifest)
{
    json_t *files = json_array(), *names = json_array(), *strangers = manifest->strangers;
    int failed = 0;
    for (const vf_series *s = manifest->files; s < manifest->files + manifest->count; s++)
        if (s->numbers.first <= s->numbers.last)
            failed |= json_array_append_new(files, describe_series(s));
    failed |= json_object_set_new(document, "files", files);
    for (void *at = json_object_iter(strangers); at; at = json_object_iter_next(strangers, at))
        failed |= json_array_append_new(names, json_string(json_object_iter_key(at)));
    if (json_array_size(names) > 0)
        failed |= json_object_set(document, "except", names);
    json_decref(names);
    return failed;
}

/* Returns the file's text, to be freed; NULL without memory. */
static char *manifest_text(const vf_manifest *manifest, const vf_job_outcome *outcome)
{
    json_t *document = json_copy(manifest->document);
    int failed = add_holds(document, manifest->holds);
    failed |= add_files(document, manifest);
    const char *state = outcome ? vf_job_status_name(outcome->status) : "running";
    failed |= json_object_set_new(document, "state", json_string(state));
    json_object_del(document, "frames");
    json_object_del(document, "error");
    json_object_del(document, "csv_crc32");
    if (outcome) {
        failed |= json_object_set_new(document, "frames", json_integer(outcome->frames));
        failed |= vf_json_set_details(document, outcome);
    }
    char *text = failed ? NULL : json_dumps(document, JSON_INDENT(2) | VF_JSON_DIGITS);
    json_decref(document);
    return text;
}

vf_status vf_manifest_save(const vf_manifest *manifest, const vf_directory *directory,
                           const char *name, const vf_job_outcome *outcome, vf_error *err)
{
    char *text = manifest_text(manifest, outcome);
    if (!text)
        return vf_fail_memory(err);
    vf_draft_discard(directory, name);
    vf_file file = vf_draft_open(directory, name);
    vf_file_write(&file, text, strlen(text));
    vf_file_write(&file, "\n", 1);
    free(text);
    vf_status status = vf_draft_close(directory, name, &file, err);
    if (status == VF_OK)
        status = vf_draft_publish(directory, name, err);
    if (status != VF_OK)
        vf_draft_discard(directory, name);
    return status;
}
