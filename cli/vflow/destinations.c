#include "cli/vflow/destinations.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/listing/names.h"
#include "io/name.h"
#include "io/path.h"
#include "io/write/files.h"

_Static_assert((int)VF_DESTINATIONS <= (int)VF_MAX_OUTPUTS, "the listing knows every directory");

static unsigned default_formats(const vf_write_settings *output, vf_destination to)
{
    const vf_route route = vf_route_of(output, to);
    if (route == VF_ROUTE_VIDEO)
        return strcasecmp(strrchr(output->to[to], '.'), ".mp4") == 0 ? VF_ANNOTATE_MP4
                                                                     : VF_ANNOTATE_MKV;
    if (to == VF_TO_FLOW && output->stack && route == VF_ROUTE_FOLDERS)
        return VF_FLOW_NPY;
    return route == VF_ROUTE_STREAM ? vf_destinations[to].streamed : vf_destinations[to].usual;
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
    vf_write_settings *output = &config->output;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        const vf_route route = vf_route_of(output, to);
        if (route != VF_ROUTE_NONE && !output->formats[to])
            output->formats[to] = default_formats(output, to);
        if (route == VF_ROUTE_FOLDERS)
            config->inputs.outputs[to] = output->to[to];
        if (route == VF_ROUTE_VIDEO)
            config->inputs.outputs[to] = directory_for(output->to[to], &config->video_directory);
    }
}

typedef struct {
    const char *option, *name; /* the option without its dashes */
    bool is_directory;
} claim;

static vf_status check_apart(claim a, claim b, vf_error *err)
{
    if (!a.name || !b.name || (a.is_directory && b.is_directory) || strcmp(a.name, b.name) != 0)
        return VF_OK;
    return vf_fail(err, VF_ERR_USAGE, "--%s and --%s cannot both write to %s", a.option, b.option,
                   vf_output_label(a.name));
}

static vf_status check_claims(const vf_write_settings *output, const char *json_option,
                              vf_error *err)
{
    claim claims[VF_DESTINATIONS + 2] = { [VF_DESTINATIONS] = { json_option, output->json, false },
                                          { "csv", output->csv, false } };
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        claims[to] = (claim){ vf_destinations[to].name, output->to[to],
                              vf_route_of(output, to) == VF_ROUTE_FOLDERS };
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++) {
        if (claims[i].name && strstr(claims[i].name, "://"))
            return vf_fail(err, VF_ERR_USAGE, "--%s %s: that is a URL; name where to write first",
                           claims[i].option, claims[i].name);
        for (size_t j = 0; j < i; j++)
            VF_TRY(check_apart(claims[j], claims[i], err));
    }
    return VF_OK;
}

static vf_status check_stream(const vf_write_settings *output, vf_destination to, bool to_terminal,
                              vf_error *err)
{
    const char *name = vf_destinations[to].name;
    const vf_kind *kind = vf_streamed_kind(output, to);
    if (!kind)
        return vf_fail(err, VF_ERR_USAGE, "--%s - streams one --%s-format: %s", name, name,
                       vf_destinations[to].streams);
    if (to_terminal && !kind->table)
        return vf_fail(err, VF_ERR_USAGE,
                       "--%s - would write binary data to a terminal; redirect it or name a "
                       "directory",
                       name);
    return VF_OK;
}

/* Whoever names out.avi or out.png does not expect a directory of that name. */
static vf_status check_annotate_name(const vf_write_settings *output, vf_error *err)
{
    const char *name = output->to[VF_TO_ANNOTATE];
    if (vf_route_of(output, VF_TO_ANNOTATE) != VF_ROUTE_FOLDERS ||
        vf_media_by_name(name) == VF_MEDIA_NONE || vf_is_directory(name))
        return VF_OK;
    return vf_fail(err, VF_ERR_USAGE,
                   "--annotate %s: expected a .mp4 or .mkv file, or a directory for PNG files",
                   name);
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

vf_status vf_destinations_check(const vf_write_settings *output, const char *json_option,
                                bool stdout_is_terminal, vf_error *err)
{
    if (vf_count_routes(output, VF_ROUTE_NONE) == VF_DESTINATIONS && !output->json && !output->csv)
        return vf_fail(err, VF_ERR_USAGE,
                       "nothing to do; add --flow DIR, --detect DIR, --diff DIR, --motion DIR, "
                       "--tensor DIR, --annotate DEST, --measure LIST, --json FILE or --csv FILE");
    VF_TRY(check_claims(output, json_option, err));
    VF_TRY(check_table_name("json", output->json, err));
    VF_TRY(check_table_name("csv", output->csv, err));
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++)
        if (vf_route_of(output, to) == VF_ROUTE_STREAM)
            VF_TRY(check_stream(output, to, stdout_is_terminal, err));
    return check_annotate_name(output, err);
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
    vf_write_settings *output = &config->output;
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        if (vf_route_of(output, to) == VF_ROUTE_VIDEO && (listing->is_batch || config->inputs.root))
            output->to[to] = config->inputs.outputs[to];
        if (vf_route_of(output, to) == VF_ROUTE_VIDEO && listing->count == 1 &&
            may_be_live(listing->jobs->inputs[0]) && (output->resume || !output->overwrite))
            output->to[to] = number_video(output->to[to], &config->numbered_video);
        /* Rows name their input, but a reader could not tell where one job's frames end. */
        const vf_kind *streamed = vf_streamed_kind(output, to);
        if (streamed && !streamed->table && listing->count > 1)
            return vf_fail(err, VF_ERR_USAGE,
                           "--%s - streams one job, but there are %zu; name a directory",
                           vf_destinations[to].name, listing->count);
    }
    return VF_OK;
}
