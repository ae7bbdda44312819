#include "io/store/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/store/format1.h"
#include "io/store/intact.h"
#include "io/store/json.h"
#include "io/store/temporary.h"

const vf_series *vf_manifest_owner(const vf_manifest *manifest, const char *name)
{
    for (const vf_series *s = manifest->files; s < manifest->files + manifest->count; s++)
        if (vf_series_holds(s, vf_pattern_number(&s->pattern, name)))
            return json_object_get(manifest->foreign, name) ? NULL : s;
    return NULL;
}

void vf_manifest_drop_files(vf_manifest *manifest, const char *output)
{
    int kept = 0;
    for (int i = 0; i < manifest->count; i++)
        if (strcmp(manifest->files[i].output, output) != 0)
            manifest->files[kept++] = manifest->files[i];
        else
            free(manifest->files[i].present);
    manifest->count = kept;
}

void vf_manifest_clear(vf_manifest *manifest)
{
    json_object_clear(manifest->outputs);
    while (manifest->count > 0)
        free(manifest->files[--manifest->count].present);
}

bool vf_manifest_is_complete(const vf_manifest *manifest, const vf_directory *directory,
                             const char *output)
{
    bool complete = vf_completion_is_finished(json_object_get(manifest->outputs, output));
    for (const vf_series *s = manifest->files; s < manifest->files + manifest->count; s++)
        complete =
            complete && (strcmp(s->output, output) != 0 || vf_series_is_intact(directory, s));
    return complete;
}

void vf_manifest_free(vf_manifest *manifest)
{
    vf_manifest_clear(manifest);
    json_decref(manifest->inputs);
    json_decref(manifest->outputs);
    json_decref(manifest->foreign);
}

/* Reading. */

static bool read_series(vf_series *series, json_t *entry)
{
    const char *output, *present = NULL;
    json_int_t first = 0, every = 1, bytes = -1;
    const bool is_numbered = json_object_get(entry, "pattern");
    json_int_t last = is_numbered ? VF_ALL_NUMBERS.last : 0;
    char *name = vf_json_get_name(entry, is_numbered ? "pattern" : "name");
    const bool valid =
        name && strlen(name) <= NAME_MAX && !strchr(name, '/') &&
        json_unpack(entry, "{ss s?I s?I s?I s?s s?I}", "output", &output, "first", &first, "last",
                    &last, "every", &every, "present", &present, "bytes", &bytes) == 0 &&
        first >= 0 && last <= VF_ALL_NUMBERS.last && every >= 1 && every <= VF_ALL_NUMBERS.last;
    *series = (vf_series){ .pattern = { vf_name_of(valid ? name : ""), is_numbered },
                           .numbers = { first, last, every },
                           .bytes = bytes };
    free(name);
    if (!valid)
        return false;
    snprintf(series->output, sizeof series->output, "%s", output);
    const vf_name second = vf_pattern_name(&series->pattern, 1);
    if (last > 0 && strcmp(second.text, series->pattern.text.text) == 0)
        return false;
    if (present && (int64_t)strlen(present) == vf_numbers_count(series->numbers))
        series->present = strdup(present);
    return !present || series->present;
}

static bool read_document(vf_manifest *manifest, json_t *document)
{
    json_t *inputs, *outputs, *files, *foreign = NULL;
    if (vf_json_integer(document, "format") != VF_STORE_FORMAT ||
        json_unpack(document, "{so so so s?o}", "inputs", &inputs, "outputs", &outputs, "files",
                    &files, "except", &foreign) != 0 ||
        !json_is_array(files) || json_array_size(files) > VF_MAX_SERIES)
        return false;
    bool valid = json_object_update(manifest->outputs, outputs) == 0;
    for (size_t i = 0; valid && i < json_array_size(files); i++)
        valid = read_series(&manifest->files[manifest->count++], json_array_get(files, i));
    for (size_t i = 0; valid && i < json_array_size(foreign); i++)
        valid =
            json_object_set_new(manifest->foreign, json_string_value(json_array_get(foreign, i)),
                                json_true()) == 0;
    manifest->inputs = json_incref(inputs);
    return valid;
}

static vf_status parse(vf_manifest *manifest, FILE *file, const vf_directory *directory,
                       const char *name, vf_error *err)
{
    json_error_t error;
    errno = 0;
    json_t *document = json_loadf(file, 0, &error);
    const json_int_t format = vf_json_integer(document, "format");
    if (!document && ferror(file))
        return vf_directory_status(directory, name, errno, err);
    if (!document &&
        (json_error_code(&error) == json_error_premature_end_of_input || vf_is_blank(fileno(file))))
        manifest->condition = VF_MANIFEST_LOST;
    else if (!vf_upgrade_manifest(document, directory, name) || !read_document(manifest, document))
        manifest->condition = VF_MANIFEST_FOREIGN;
    json_decref(document);
    if (manifest->condition == VF_MANIFEST_READ)
        return VF_OK;
    vf_manifest_clear(manifest);
    if (errno == ENOMEM)
        return vf_fail_memory(err);
    return format > VF_STORE_FORMAT
               ? vf_directory_fail(directory, name, VF_NEWER_FORMAT " folder", err)
               : VF_OK;
}

vf_status vf_manifest_load(vf_manifest *manifest, const vf_directory *directory, const char *name,
                           vf_error *err)
{
    manifest->inputs = NULL;
    manifest->outputs = json_object();
    manifest->foreign = json_object();
    manifest->count = 0;
    manifest->condition = VF_MANIFEST_READ;
    if (!manifest->outputs || !manifest->foreign)
        return vf_fail_memory(err);
    /* Without O_NONBLOCK, a FIFO of this name would hang. */
    const int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return vf_directory_status(directory, name, errno == ENOENT ? 0 : errno, err);
    FILE *file = fdopen(fd, "r");
    if (!file) {
        close(fd);
        return vf_fail_memory(err);
    }
    const vf_status status = parse(manifest, file, directory, name, err);
    fclose(file);
    return status;
}

/* Writing. */

static json_t *describe_series(const vf_series *series)
{
    const vf_numbers n = series->numbers;
    const bool is_numbered = series->pattern.is_numbered;
    json_t *entry = json_pack("{ss}", "output", series->output);
    int failed =
        vf_json_set_name(entry, is_numbered ? "pattern" : "name", series->pattern.text.text);
    if (is_numbered)
        failed |= json_object_update_new(
            entry,
            json_pack("{sI sI sI ss*}", "first", (json_int_t)n.first, "last", (json_int_t)n.last,
                      "every", (json_int_t)n.every, "present", series->present));
    if (series->bytes >= 0)
        failed |= json_object_set_new(entry, "bytes", json_integer(series->bytes));
    return vf_json_unless(failed, entry);
}

static int add_files(json_t *document, const vf_manifest *manifest)
{
    json_t *files = json_array(), *except = json_array(), *flag;
    const char *name;
    int failed = 0;
    for (const vf_series *s = manifest->files; s < manifest->files + manifest->count; s++) {
        if (vf_numbers_count(s->numbers) > 0)
            failed |= json_array_append_new(files, describe_series(s));
        json_object_foreach (manifest->foreign, name, flag)
            if (vf_series_holds(s, vf_pattern_number(&s->pattern, name)))
                failed |= json_array_append_new(except, json_string(name));
    }
    failed |= json_object_set_new(document, "files", files);
    if (json_array_size(except) > 0)
        failed |= json_object_set(document, "except", except);
    json_decref(except);
    return failed;
}

/* For readers that ask about the folder as a whole: the newest output's size and settings, with any
 * that only the others have, and the state of the least finished. */
static int add_summary(json_t *document, json_t *outputs)
{
    json_t *settings = json_object(), *holds = json_array(), *record, *worst = NULL;
    const char *name;
    int failed = 0;
    json_object_foreach (outputs, name, record) {
        failed |= vf_json_copy(document, record, "device width height sample_range tensor");
        json_object_update(settings, json_object_get(record, "settings"));
        failed |= json_array_append_new(holds, json_string(name));
        if (!worst || vf_completion_state(record) >= vf_completion_state(worst))
            worst = record;
    }
    failed |= json_object_set_new(document, "settings", settings);
    failed |= json_object_set_new(document, "holds", holds);
    return failed | vf_json_copy(document, worst, "state frames error csv_crc32");
}

vf_status vf_manifest_save(const vf_manifest *manifest, const vf_directory *directory,
                           const char *name, bool sync, vf_error *err)
{
    if (json_object_size(manifest->outputs) == 0) {
        unlinkat(directory->fd, name, 0);
        return VF_OK;
    }
    json_t *document = json_pack("{si sO}", "format", VF_STORE_FORMAT, "inputs", manifest->inputs);
    int failed = add_summary(document, manifest->outputs);
    failed |= add_files(document, manifest);
    failed |= json_object_set(document, "outputs", manifest->outputs);
    char *text = failed ? NULL : json_dumps(document, JSON_INDENT(2) | VF_JSON_DIGITS);
    json_decref(document);
    if (!text)
        return vf_fail_memory(err);
    vf_temporary temporary = vf_temporary_open(directory, name);
    vf_file_write(&temporary.file, text, strlen(text));
    vf_file_write(&temporary.file, "\n", 1);
    free(text);
    return vf_temporary_publish(&temporary, sync, err);
}
