#include "io/store/format1.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/completion.h"
#include "io/store/json.h"
#include "io/text.h"

/* Format 1 did not say which settings were given, so those that differ from its defaults count as
 * given. */
static json_t *defaults_for(const json_t *record)
{
    static const char fixed[] =
        "{\"flow_format\":[\"flo\",\"color\"],\"flow_dtype\":\"f32\",\"stack\":false,\"bound\":20,"
        "\"backward\":false,\"occlusion\":false,\"algo\":\"dis\",\"preset\":\"balanced\","
        "\"alpha\":0.2,\"levels\":5,\"detect_format\":[\"png\",\"csv\"],"
        "\"model\":[{\"label\":\"person\",\"crc32\":566466402}],\"threshold\":0,"
        "\"scale_step\":1.05,\"nms\":0.5,\"track\":false,"
        "\"motion_format\":[\"events\",\"plot\",\"stills\",\"clips\"],\"sensitivity\":0.5,"
        "\"min_event\":0.1,\"event_gap\":2,\"before\":1.5,\"after\":2,\"channels\":\"rgb\","
        "\"offset\":[0,0,0],\"scale\":[1,1,1],\"dtype\":\"f32\",\"every\":1,\"step\":1}";
    const bool tvl1 = vf_json_has(json_object_get(record, "settings"), "algo", "tvl1");
    const double diagonal =
        hypot((double)vf_json_integer(record, "width"), (double)vf_json_integer(record, "height"));
    json_t *defaults = json_loads(fixed, 0, NULL);
    return vf_json_unless(
        json_object_update_new(defaults,
                               json_pack("{sf si si}", "max_flow", fmax(4, round(diagonal / 100)),
                                         "warps", tvl1 ? 5 : 3, "iterations", tvl1 ? 300 : 500)),
        defaults);
}

/* Format 1 did not name the analyses, but each had a setting that shows it. */
static json_t *analyses_in(const json_t *settings)
{
    static const char *const indicators[][2] = {
        { "flow", "algo" }, { "detect", "model" }, { "diff", "diff" }, { "motion", "sensitivity" }
    };
    json_t *analyses = json_array();
    int failed = 0;
    for (size_t i = 0; i < sizeof indicators / sizeof *indicators; i++)
        if (json_object_get(settings, indicators[i][1]))
            failed |= json_array_append_new(analyses, json_string(indicators[i][0]));
    return vf_json_unless(failed, analyses);
}

/* Format 1 skipped a finished job whatever was to be streamed, so its records count as streamed. */
static int upgrade_settings(json_t *record)
{
    json_t *settings = json_object_get(record, "settings"), *value;
    json_t *defaults = defaults_for(record), *given = json_array();
    int failed = !defaults;
    if (json_is_object(settings))
        failed |= json_object_set_new(settings, "measure", analyses_in(settings));
    const char *key;
    json_object_foreach (settings, key, value)
        if (!vf_same_setting(value, json_object_get(defaults, key)))
            failed |= json_array_append_new(given, json_string(key));
    json_decref(defaults);
    return failed |
           json_object_update_new(record, json_pack("{so sb}", "given", given, "streamed", 1));
}

/* Format 1 stored only the name of a pipe or a URL, so either may have been live. */
bool vf_upgrade_start(json_t *start, const vf_identity *named)
{
    if (vf_json_integer(start, "format") != 1)
        return true;
    int failed = upgrade_settings(start);
    if (!json_object_get(start, "fingerprint"))
        return (failed | json_object_set_new(start, "live", json_true())) == 0;

    json_t *now = named ? vf_identity_json(named) : NULL;
    const vf_digest fingerprint =
        named ? vf_fingerprint(named->files, named->count, true) : (vf_digest){ "" };
    const bool unchanged = vf_json_has(start, "fingerprint", fingerprint.text);
    char *path = vf_json_get_name(start, "path");
    const vf_digest digest = vf_digest_of(path ? path : "");
    free(path);
    failed |= json_object_set_new(start, "sample", json_pack("[s]", digest.text));
    if (unchanged)
        failed |= vf_json_copy(start, now, "fingerprint");
    if (unchanged || vf_json_has(start, "path", vf_json_string(now, "path")) ||
        (!json_object_get(start, "path") && !json_object_get(now, "path")))
        failed |= vf_json_copy(start, now, "sample");
    json_decref(now);
    return !failed;
}

/* The members that name the input, from a manifest's list of its files. */
static json_t *identity_in(const json_t *inputs)
{
    vf_identity identity = { .files = calloc(json_array_size(inputs) + 1, sizeof(vf_input_file)) };
    bool whole = identity.files && json_array_size(inputs) > 0;
    for (size_t i = 0; whole && i < json_array_size(inputs); i++) {
        const json_t *entry = json_array_get(inputs, i);
        char *shown = vf_json_get_name(entry, "path"),
             *path = shown ? vf_hide_secrets(shown) : NULL;
        free(shown);
        identity.files[identity.count++] = (vf_input_file){
            json_object_get(entry, "path_base64") ? path : vf_json_string(entry, "name"),
            path,
            json_object_get(entry, "size"),
            vf_json_integer(entry, "size"),
            { vf_json_integer(entry, "mtime"), vf_json_integer(entry, "mtime_nsec") },
        };
        whole = path;
    }
    json_t *record = NULL;
    if (whole && (identity.name = vf_hide_secrets(identity.files->name))) {
        const bool is_regular = identity.files->is_regular;
        identity.tag = vf_url_tag(identity.files->name);
        identity.type = is_regular ? VF_INPUT_FILES : VF_INPUT_URL;
        if (is_regular)
            identity.fingerprint = vf_fingerprint(identity.files, identity.count, false);
        record = vf_identity_json(&identity);
        record = vf_json_unless(is_regular ? vf_json_set_name(record, "path", identity.files->path)
                                           : json_object_set_new(record, "live", json_true()),
                                record);
    }
    vf_identity_free(&identity);
    return record;
}

static const char *output_of(const char *file)
{
    static const char *const starts[][2] = {
        { "detect", "detect" },      { "mot.", "detect" },    { "coco", "detect" },
        { "diff", "diff" },          { "tensor", "tensor" },  { "frame", "annotate" },
        { "annotated", "annotate" }, { "event", "motion" },   { ".events", "motion" },
        { "motion", "motion" },      { "heatmap", "motion" }, { "mask", "motion" },
    };
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (av_strstart(file, starts[i][0], NULL))
            return starts[i][1];
    return "flow";
}

static int64_t count_rows(const vf_directory *directory, const char *name)
{
    const vf_path path = vf_directory_path(directory, name);
    FILE *table = fopen(path.text, "re");
    int64_t lines = 0;
    for (int c; table && (c = getc(table)) != EOF;)
        lines += c == '\n';
    if (table)
        fclose(table);
    return lines > 0 ? lines - 1 : 0;
}

/* Names the output of each series, and counts what a live source would number on from. */
static int upgrade_files(json_t *files, const vf_directory *directory, vf_counts *counts)
{
    int failed = 0;
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *entry = json_array_get(files, i);
        const char *pattern = vf_json_string(entry, "pattern"),
                   *name = vf_json_string(entry, "name");
        const int64_t last = vf_json_integer(entry, "last");
        failed |=
            json_object_set_new(entry, "output", json_string(output_of(*name ? name : pattern)));
        if (counts && strcmp(name, "events.csv") == 0)
            *counts = vf_counts_max(*counts, (vf_counts){ .events = count_rows(directory, name) });
        else if (counts && av_strstart(pattern, "event", NULL))
            *counts = vf_counts_max(*counts, (vf_counts){ .events = last });
        else if (counts && last < INT64_MAX)
            *counts = vf_counts_max(*counts, (vf_counts){ .frames = last + 1 });
    }
    return failed;
}

/* The manifest of a single video, .NAME.vflow, listed no file. */
static int list_video(json_t *document, const char *manifest)
{
    vf_name name = vf_name_of(manifest + 1);
    *(char *)vf_path_extension(name.text) = '\0';
    json_t *entry = json_pack("{ss sI}", "output", "annotate", "bytes",
                              vf_json_integer(json_object_get(document, "video"), "size"));
    return vf_json_set_name(entry, "name", name.text) |
           json_array_append_new(json_object_get(document, "files"), entry);
}

/* All the outputs in a folder shared one record, which was the manifest itself. */
bool vf_upgrade_manifest(json_t *document, const vf_directory *directory, const char *name)
{

    if (vf_json_integer(document, "format") != 1)
        return true;
    json_t *record = identity_in(json_object_get(document, "inputs"));
    int failed = vf_json_copy(record, document,
                              "device width height settings tensor frames state csv_crc32 error");
    failed |= upgrade_settings(record);

    vf_counts counts = { .frames = vf_json_integer(document, "frames"), .runs = 1 };
    const bool is_live = json_object_get(record, "live");
    failed |=
        upgrade_files(json_object_get(document, "files"), directory, is_live ? &counts : NULL);
    if (is_live)
        failed |= vf_completion_set_counts(record, counts);
    if (json_object_get(document, "video"))
        failed |= list_video(document, name);

    json_t *outputs = json_object(), *holds = json_object_get(document, "holds");
    for (size_t i = 0; i < (holds ? json_array_size(holds) : 1); i++)
        failed |= json_object_set_new(outputs,
                                      holds ? json_string_value(json_array_get(holds, i)) : "flow",
                                      json_copy(record));
    json_decref(record);
    return (failed | json_object_update_new(
                         document, json_pack("{si so}", "format", 2, "outputs", outputs))) == 0;
}
