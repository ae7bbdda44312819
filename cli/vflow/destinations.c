#include "cli/vflow/destinations.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/options/types.h"
#include "io/file.h"
#include "io/listing/names.h"
#include "io/name.h"
#include "io/path.h"
#include "io/write/files.h"

/* The destination's choices that pass a test. */
static unsigned choices_that(vf_destination to, bool (*test)(const vf_file_spec *spec))
{
    const vf_file_specs all = vf_all_files();
    unsigned choices = 0;
    for (const vf_file_spec *const *spec = all.items; *spec; spec++)
        choices |= (*spec)->to == to && test(*spec) ? (*spec)->choice : 0;
    return choices;
}

static bool stacks(const vf_file_spec *spec)
{
    return spec->format->stacking;
}

/* Under --watch there would be one for each connection, and none before that is lost. */
static bool pictures_a_run(const vf_file_spec *spec)
{
    return spec->set->output->rate == VF_PER_JOB && spec->set->output->type == VF_IMAGE;
}

static unsigned default_formats(const vf_config *config, vf_destination to)
{
    const vf_analysis_settings *a = &config->settings.analyses[to];
    const vf_route route = vf_route_of(&config->settings, to);
    const unsigned streamed = choices_that(to, vf_spec_streams);
    if (route == VF_ROUTE_VIDEO)
        return vf_formats_called(to, vf_path_extension(a->destination) + 1);
    if (route == VF_ROUTE_STREAM)
        return streamed & -streamed; /* the first */
    if (config->output.stack && choices_that(to, stacks))
        return choices_that(to, stacks);
    const unsigned usual = vf_formats_called(to, a->analysis->default_formats);
    return config->watch ? usual & ~choices_that(to, pictures_a_run) : usual;
}

static unsigned implied_formats(const vf_analysis_settings *a, vf_destination to)
{
    unsigned implied = 0;
    for (const vf_overview *o = a->analysis->overviews; o && o->choice; o++)
        if (a->formats & vf_formats_called(to, o->choice))
            implied |= vf_formats_called(to, o->implies);
    return implied;
}

/* The name less its extension. The slash keeps it from being taken for a video again. */
static const char *directory_for(const char *video, vf_path *directory)
{
    snprintf(directory->text, sizeof directory->text, "%.*s/",
             (int)(vf_path_extension(video) - video), video);
    return directory->text;
}

void vf_destinations_fill_in(vf_config *config)
{
    for (vf_destination to = 0; to < config->settings.analysis_count; to++) {
        vf_analysis_settings *a = &config->settings.analyses[to];
        const vf_route route = vf_route_of(&config->settings, to);
        a->format_names = vf_format_names(to);
        if (route != VF_ROUTE_NONE && !a->formats)
            a->formats = default_formats(config, to);
        if (route == VF_ROUTE_FOLDERS)
            a->formats |= implied_formats(a, to);
        if (route == VF_ROUTE_FOLDERS)
            config->inputs.outputs[to] = a->destination;
        if (route == VF_ROUTE_VIDEO)
            config->inputs.outputs[to] = directory_for(a->destination, &config->video_directory);
    }
}

typedef struct {
    const char *option, *name; /* the option without its dashes */
    bool is_directory;
} named_output;

static vf_status check_apart(named_output a, named_output b, vf_error *err)
{
    if (!a.name || !b.name || (a.is_directory && b.is_directory) || strcmp(a.name, b.name) != 0)
        return VF_OK;
    return vf_fail(err, VF_ERR_USAGE, "--%s and --%s cannot both write to %s", a.option, b.option,
                   vf_output_label(a.name));
}

static vf_status check_names(const vf_config *config, const char *json_option, vf_error *err)
{
    const vf_settings *settings = &config->settings;
    named_output outputs[VF_MAX_ANALYSES + 3] = {
        [VF_MAX_ANALYSES] = { json_option, config->output.json, false },
        { "csv", config->output.csv, false },
        { "summary", config->output.summary, false }
    };
    for (vf_destination to = 0; to < settings->analysis_count; to++)
        outputs[to] = (named_output){ settings->analyses[to].analysis->name,
                                      settings->analyses[to].destination,
                                      vf_route_of(settings, to) == VF_ROUTE_FOLDERS };
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        if (outputs[i].name && strstr(outputs[i].name, "://"))
            return vf_fail(err, VF_ERR_USAGE, "--%s %s: that is a URL; name where to write first",
                           outputs[i].option, outputs[i].name);
        for (size_t j = 0; j < i; j++)
            VF_TRY(check_apart(outputs[j], outputs[i], err));
    }
    return VF_OK;
}

static vf_status check_stream(const vf_settings *settings, vf_destination to, bool to_terminal,
                              vf_error *err)
{
    const char *name = settings->analyses[to].analysis->name, *streamed[32] = { NULL };
    const vf_file_spec *spec = vf_streamed_file(settings, to);
    for (unsigned i = 0, count = 0, bits = choices_that(to, vf_spec_streams); bits >> i; i++)
        if (bits >> i & 1)
            streamed[count++] = vf_format_names(to)[i];
    if (!spec)
        return vf_fail(
            err, VF_ERR_USAGE, "--%s - streams one --%s-format: %s", name, name,
            vf_list_choices(&(vf_option){ .type = &vf_choice_type, .choices = streamed }).text);
    if (to_terminal && !spec->format->table)
        return vf_fail(err, VF_ERR_USAGE,
                       "--%s - would write binary data to a terminal; redirect it or name a "
                       "directory",
                       name);
    return VF_OK;
}

/* Whoever names out.avi or out.png does not expect a directory of that name. */
static vf_status check_video_name(const vf_analysis_settings *a, vf_error *err)
{
    if (vf_media_by_name(a->destination) == VF_MEDIA_NONE || vf_is_directory(a->destination))
        return VF_OK;
    return vf_fail(err, VF_ERR_USAGE,
                   "--%s %s: expected a .mp4 or .mkv file, or a directory for PNG files",
                   a->analysis->name, a->destination);
}

/* "--json *.mp4" takes the first video for its FILE, which --overwrite must not cost either. */
static vf_status check_table_name(const char *option, const char *name, vf_error *err)
{
    if (!name || vf_media_by_name(name) == VF_MEDIA_NONE || access(name, F_OK) != 0)
        return VF_OK;
    return vf_fail(err, VF_ERR_USAGE,
                   "--%s %s: that is a video or an image; name the file to write first", option,
                   name);
}

vf_status vf_destinations_check(const vf_config *config, const char *json_option,
                                bool stdout_is_terminal, vf_error *err)
{
    const vf_settings *settings = &config->settings;
    const vf_write_settings *output = &config->output;
    if (vf_count_routes(settings, VF_ROUTE_NONE) == VF_MAX_ANALYSES && !output->json &&
        !output->csv && !output->summary)
        return vf_fail(
            err, VF_ERR_USAGE,
            "nothing to do; add --flow DIR, --detect DIR, --diff DIR, --motion DIR, "
            "--tensor DIR, --shots DIR, --annotate DEST, --measure LIST, --summary FILE, "
            "--json FILE or --csv FILE");
    VF_TRY(check_names(config, json_option, err));
    VF_TRY(check_table_name("json", output->json, err));
    VF_TRY(check_table_name("csv", output->csv, err));
    VF_TRY(check_table_name("summary", output->summary, err));
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++) {
        if (vf_route_of(settings, to) == VF_ROUTE_STREAM)
            VF_TRY(check_stream(settings, to, stdout_is_terminal, err));
        if (vf_route_of(settings, to) == VF_ROUTE_FOLDERS && vf_offers_video(to))
            VF_TRY(check_video_name(&settings->analyses[to], err));
    }
    return VF_OK;
}

/* A video file cannot be added to, so what cannot be read again gets the next free name. */
static const char *number_video(const char *video, vf_path *numbered)
{
    const char *extension = vf_path_extension(video), *name = video;
    for (int run = 2; access(name, F_OK) == 0; run++, name = numbered->text)
        snprintf(numbered->text, sizeof numbered->text, "%.*s-%03d%s", (int)(extension - video),
                 video, run, extension);
    return name;
}

static bool may_be_live(const char *input)
{
    struct stat about;
    if (vf_is_standard_stream(input) || stat(input, &about) != 0)
        return vf_is_standard_stream(input) || strstr(input, "://");
    return !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

vf_status vf_destinations_fit(vf_config *config, const vf_listing *listing, vf_error *err)
{
    const vf_write_settings *output = &config->output;
    vf_settings *settings = &config->settings;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++) {
        vf_analysis_settings *a = &settings->analyses[to];
        if (vf_route_of(settings, to) == VF_ROUTE_VIDEO &&
            (listing->is_batch || config->inputs.root || config->watch))
            a->destination = config->inputs.outputs[to];
        if (vf_route_of(settings, to) == VF_ROUTE_VIDEO && listing->count == 1 &&
            may_be_live(listing->jobs->inputs[0]) && (output->resume || !output->overwrite))
            a->destination = number_video(a->destination, &config->numbered_video);
        /* Rows name their input, but a reader could not tell where one job's frames end. */
        const vf_file_spec *streamed = vf_streamed_file(settings, to);
        if (streamed && !streamed->format->table && listing->count > 1)
            return vf_fail(err, VF_ERR_USAGE,
                           "--%s - streams one job, but there are %zu; name a directory",
                           a->analysis->name, listing->count);
        if (streamed && !streamed->format->table && config->watch)
            return vf_fail(
                err, VF_ERR_USAGE,
                "--%s - streams one connection, but --watch makes many; name a directory",
                a->analysis->name);
    }
    return VF_OK;
}
