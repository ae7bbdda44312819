#include "io/write/files.h"

#include <assert.h>
#include <libavutil/avstring.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "core/analyses/list.h"
#include "io/formats/video.h"
#include "io/name.h"

/* clang-format off */
/* Each is a vf_NAME_format, in the file of its type. */
#define FORMATS(X) \
    X(flo) X(kitti) X(npy) X(x) X(y) X(png) X(y4m) X(mp4) X(mkv) X(rows) X(boxes) X(mot) \
    X(coco) X(mp4_clip) X(mkv_clip) X(mov_clip)
/* clang-format on */

#define DECLARE(name) extern const vf_format vf_##name##_format;
#define LIST(name) &vf_##name##_format,

FORMATS(DECLARE)
static const vf_format *const formats[] = { FORMATS(LIST) NULL };

enum { MAX_SPECS = VF_MAX_SINKS - 5, MAX_CHOICES = 16 };

/* Made once, from the lists of analyses and formats. */
static struct {
    vf_file_spec specs[MAX_SPECS];
    vf_file_specs all;
    int count;
    const char *names[VF_MAX_ANALYSES][MAX_CHOICES + 1];
} table;

static const char *choice_of(const vf_file_spec *spec)
{
    return spec->set->choice ? spec->set->choice : spec->format->name;
}

static bool is_offered(const vf_output_files *set, const vf_format *format)
{
    const bool only_streams = format->stream && !format->write;
    return format->types >> set->output->type & 1 && (!set->choice || format->is_usual) &&
           (set->streams || !only_streams);
}

static void add_spec(const vf_output_files *set, const vf_format *format, vf_destination to)
{
    assert(table.count < MAX_SPECS);
    vf_file_spec *spec = &table.specs[table.count];
    table.all.items[table.count++] = spec;
    *spec = (vf_file_spec){ .set = set, .format = format, .to = to };
    snprintf(spec->stem, sizeof spec->stem, "%s%s%s",
             format->stem && set->prefix ? set->prefix : "",
             format->stem ? format->stem : set->stem, format->suffix ? format->suffix : "");
    if (!format->table || format->table->head) {
        av_strlcpy(spec->head, format->table ? format->table->head : "", sizeof spec->head);
        return;
    }
    av_strlcpy(spec->head, set->output->rate == VF_PER_EVENT ? "input" : "input,frame,time",
               sizeof spec->head);
    for (const vf_column *c = set->output->columns; c->name; c++)
        av_strlcatf(spec->head, sizeof spec->head, ",%s", c->name);
    av_strlcat(spec->head, "\n", sizeof spec->head);
}

/* Returns its bit, or 0 if it is left for later. */
static unsigned name_choice(vf_destination to, const char *choice, bool only_defaults)
{
    const char **names = table.names[to];
    if (!*choice || (only_defaults && !av_match_name(choice, vf_analyses[to]->default_formats)))
        return 0;
    int i = 0;
    while (names[i] && strcmp(names[i], choice) != 0)
        i++;
    assert(i < MAX_CHOICES);
    names[i] = choice;
    return 1U << i;
}

static void name_choices(bool only_defaults)
{
    for (vf_file_spec *spec = table.specs; spec < table.specs + table.count; spec++)
        spec->choice = name_choice(spec->to, choice_of(spec), only_defaults);
    for (vf_destination to = 0; vf_analyses[to]; to++)
        for (const vf_overview *o = vf_analyses[to]->overviews; o && o->choice; o++)
            name_choice(to, o->choice, only_defaults);
}

static vf_destination destination_of(const vf_output_files *set, const vf_analysis *analysis)
{
    const vf_analysis *owner = analysis->part_of ? analysis->part_of : analysis;
    vf_destination to = 0;
    while (vf_analyses[to] != (set->folder_of ? set->folder_of : owner))
        to++;
    return to;
}

static void make_table(void)
{
    for (const vf_analysis *const *a = vf_analyses; *a; a++) {
        for (const vf_output_files *set = (*a)->files; set && set->output; set++)
            for (const vf_format *const *format = formats; *format; format++)
                if (is_offered(set, *format))
                    add_spec(set, *format, destination_of(set, *a));
    }
    name_choices(true);
    name_choices(false);
}

vf_file_specs vf_all_files(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_table);
    return table.all;
}

const char *const *vf_format_names(vf_destination to)
{
    vf_all_files();
    return table.names[to];
}

unsigned vf_formats_called(vf_destination to, const char *list)
{
    const char *const *names = vf_format_names(to);
    unsigned bits = 0;
    for (int i = 0; names[i]; i++)
        bits |= av_match_name(names[i], list) ? 1U << i : 0;
    return bits;
}

bool vf_offers_video(vf_destination to)
{
    const vf_file_specs all = vf_all_files();
    for (const vf_file_spec *const *spec = all.items; *spec; spec++)
        if ((*spec)->to == to && (*spec)->format->is_video)
            return true;
    return false;
}

vf_route vf_route_of(const vf_settings *settings, vf_destination to)
{
    const char *name = settings->analyses[to].destination;
    if (!name)
        return VF_ROUTE_NONE;
    if (vf_is_standard_stream(name))
        return VF_ROUTE_STREAM;
    return vf_is_video_name(name) && vf_offers_video(to) ? VF_ROUTE_VIDEO : VF_ROUTE_FOLDERS;
}

int vf_count_routes(const vf_settings *settings, vf_route route)
{
    int count = 0;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
        count += vf_route_of(settings, to) == route;
    return count;
}

bool vf_spec_streams(const vf_file_spec *spec)
{
    const vf_format *format = spec->format;
    return spec->set->streams && (format->stream || (format->table && format->table->streams));
}

bool vf_spec_is_wanted(const vf_file_spec *spec, const vf_settings *settings)
{
    const vf_route route = vf_route_of(settings, spec->to);
    if (route == VF_ROUTE_NONE || spec->choice & ~settings->analyses[spec->to].formats ||
        (spec->set->is_wanted && !spec->set->is_wanted(settings)))
        return false;
    return route == VF_ROUTE_STREAM ? vf_spec_streams(spec)
                                    : spec->format->write || !spec->format->stream;
}

vf_file_specs vf_wanted_files(const vf_settings *settings)
{
    const vf_file_specs all = vf_all_files();
    vf_file_specs wanted = { { NULL } };
    for (int i = 0, count = 0; all.items[i]; i++)
        if (vf_spec_is_wanted(all.items[i], settings))
            wanted.items[count++] = all.items[i];
    return wanted;
}

const vf_file_spec *vf_streamed_file(const vf_settings *settings, vf_destination to)
{
    if (vf_route_of(settings, to) != VF_ROUTE_STREAM)
        return NULL;
    const vf_file_specs wanted = vf_wanted_files(settings);
    for (const vf_file_spec *const *spec = wanted.items; *spec; spec++)
        if ((*spec)->to == to && (*spec)->choice == settings->analyses[to].formats)
            return *spec;
    return NULL;
}

vf_pattern vf_spec_pattern(const vf_file_spec *spec, bool stack)
{
    const vf_format *format = spec->format;
    const vf_output_rate rate = spec->set->output->rate;
    const bool is_one =
        rate == VF_PER_JOB || format->table || format->is_video || (stack && format->stacking);
    vf_pattern pattern = { .is_numbered = !is_one };
    snprintf(pattern.text.text, sizeof pattern.text.text, "%s%s.%s", spec->stem,
             is_one                 ? ""
             : rate == VF_PER_EVENT ? "_" VF_EVENT_NUMBER
                                    : "_" VF_FRAME_NUMBER,
             format->extension);
    return pattern;
}

const vf_file_spec *vf_file_spec_called(const char *name)
{
    const vf_file_specs all = vf_all_files();
    for (const vf_file_spec *const *spec = all.items; *spec; spec++)
        for (int stack = 0; stack <= 1 && av_strstart(name, (*spec)->stem, NULL); stack++) {
            const vf_pattern pattern = vf_spec_pattern(*spec, stack);
            if (vf_pattern_number(&pattern, name) >= 0)
                return *spec;
        }
    return NULL;
}

void vf_spec_connect(const vf_file_spec *spec, vf_inputs *inputs)
{
    vf_inputs_add(inputs, spec->set->output,
                  spec->format == &vf_png_format ? VF_MAYBE_DEFLATED : VF_ON_HOST);
}

int64_t vf_spec_expects(const vf_file_spec *spec, const vf_write_job *job)
{
    const vf_output *output = spec->set->output;
    const int64_t frames = job->source->expected_frames;
    if (output->is_sparse || output->rate > VF_PER_PAIR)
        return 0;
    return output->rate == VF_PER_PAIR ? MAX(frames - job->settings->step, 0) : frames;
}
