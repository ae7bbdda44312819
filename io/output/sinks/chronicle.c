#include "io/output/sinks/chronicle.h"

#include <libavutil/mem.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/draw/annotate.h"
#include "core/draw/heatmap.h"
#include "core/draw/plot.h"
#include "io/formats/png.h"
#include "io/input/clips.h"
#include "io/name.h"
#include "io/output/records/shared.h"
#include "io/text.h"

/* One kind of file in the folder. */
typedef struct {
    bool wanted;
    vf_name pattern;
    int series;
} shelf;

/* An event that has ended, and whose clip may reach past what has been read. */
typedef struct {
    vf_event event;
    bool has_still;
} ended_event;

struct vf_chronicle {
    vf_sink sink; /* first, since its commit is given its address */
    const vf_output_job *job;
    vf_outlet outlet;
    vf_settings settings; /* as if motion ran alone */
    shelf table, plot, heatmap, stills, clips;
    bool streams;

    vf_events *events;
    vf_history *history;
    vf_heat heat;
    uint8_t *pictures[VF_MAX_REGIONS]; /* of each area's open event */
    ended_event *waiting;
    int waiting_count;
    int64_t frames;
    off_t table_bytes; /* in the draft, after room for the header */
};

static const vf_directory *directory_of(const vf_chronicle *self)
{
    return vf_folder_directory(self->outlet.folder);
}

static bool is_due(const vf_chronicle *self, const shelf *on, int64_t number)
{
    const vf_name name = vf_pattern_name(&on->pattern, number);
    return on->wanted && !vf_folder_keeps(self->outlet.folder, name.text);
}

typedef vf_status filler(vf_chronicle *self, vf_file *draft, const void *content, vf_error *err);

/* Publishes what `fill` writes, unless the file is not wanted or --resume has kept it. */
static vf_status shelve(vf_chronicle *self, const shelf *on, int64_t number, filler *fill,
                        const void *content, vf_error *err)
{
    if (!is_due(self, on, number))
        return VF_OK;
    VF_TRY(vf_folder_take(self->outlet.folder, err));
    const vf_name name = vf_pattern_name(&on->pattern, number);
    vf_file draft = vf_draft_open(directory_of(self), name.text);
    vf_status status = draft.error ? VF_OK : fill(self, &draft, content, err);
    if (status == VF_OK)
        status = vf_draft_close(directory_of(self), name.text, &draft, err);
    else
        vf_file_close(&draft);
    if (status == VF_OK)
        return vf_folder_publish(self->outlet.folder, on->series, number, err);
    vf_draft_discard(directory_of(self), name.text);
    return status;
}

static vf_status fill_still(vf_chronicle *self, vf_file *draft, const void *rgb, vf_error *err)
{
    (void)err;
    vf_png_write(draft, &(vf_png){ self->job->size, 3, 8, rgb, NULL });
    return VF_OK;
}

static vf_status fill_clip(vf_chronicle *self, vf_file *draft, const void *content, vf_error *err)
{
    const vf_event *event = content;
    const vf_motion_settings *motion = &self->settings.motion;
    const vf_name name = vf_pattern_name(&self->clips.pattern, event->id);
    const vf_path path = vf_directory_path(directory_of(self), name.text);
    return vf_clip_cut(self->job->source, event->start - motion->before, event->end + motion->after,
                       draft, path.text, err);
}

/* The rows are there already. What lies past them is a row that a full disk cut short. */
static vf_status fill_table(vf_chronicle *self, vf_file *draft, const void *header, vf_error *err)
{
    (void)err;
    vf_file_write(draft, header, strlen(header));
    vf_file_truncate(draft, (off_t)strlen(header) + self->table_bytes);
    return VF_OK;
}

static vf_status fill_plot(vf_chronicle *self, vf_file *draft, const void *input, vf_error *err)
{
    const vf_size size = { VF_PLOT_WIDTH, VF_PLOT_HEIGHT };
    uint8_t *rgb = malloc(3 * vf_area(size));
    char *title = vf_hide_secrets(vf_input_label(input));
    const vf_status status =
        rgb && title ? vf_draw_plot(self->history, title, rgb, err) : vf_fail_memory(err);
    if (status == VF_OK)
        vf_png_write(draft, &(vf_png){ size, 3, 8, rgb, NULL });
    free(title);
    free(rgb);
    return status;
}

static vf_status fill_heatmap(vf_chronicle *self, vf_file *draft, const void *heat, vf_error *err)
{
    uint8_t *rgb = malloc(3 * vf_area(self->job->size));
    vf_status status = rgb ? vf_draw_heatmap(heat, &self->settings, rgb, err) : vf_fail_memory(err);
    if (status == VF_OK)
        status = fill_still(self, draft, rgb, err);
    free(rgb);
    return status;
}

static vf_status append_row(vf_chronicle *self, const char *row, vf_error *err)
{
    const char *name = self->table.pattern.text;
    VF_TRY(vf_folder_take(self->outlet.folder, err));
    vf_file draft = vf_draft_open(directory_of(self), name);
    draft.offset = (off_t)strlen(vf_events_header) + self->table_bytes;
    vf_file_write(&draft, row, strlen(row));
    VF_TRY(vf_draft_close(directory_of(self), name, &draft, err));
    self->table_bytes += (off_t)strlen(row);
    return VF_OK;
}

static vf_status write_row(vf_chronicle *self, const vf_filed_event *filed, vf_error *err)
{
    if (!self->streams && !is_due(self, &self->table, 0))
        return VF_OK;
    char *row = vf_csv_event(self->job, filed);
    if (!row)
        return vf_fail_memory(err);
    const vf_status status = self->streams ? vf_records_stream(self->outlet.records, row, err)
                                           : append_row(self, row, err);
    free(row);
    return status;
}

/* A video that gives no clips has said why. */
static void explain_no_clips(const vf_chronicle *self)
{
    const vf_output_job *job = self->job;
    if (job->output->formats[VF_TO_MOTION] & VF_MOTION_CLIPS && !vf_clip_has_video(job->source) &&
        !atomic_exchange(&self->outlet.records->told_of_no_clips, true))
        job->warn(job->context, job->listed->name, "images give no clips");
}

/* Keeps the first of several failures, so that one event's does not lose the others. */
typedef struct {
    vf_status status;
    vf_error *first, later;
} failures;

static vf_error *next_error(failures *f)
{
    return f->status == VF_OK ? f->first : &f->later;
}

static void note(failures *f, vf_status status)
{
    if (f->status == VF_OK)
        f->status = status;
}

/* Whether the event has a clip. */
static bool cut_clip(vf_chronicle *self, const vf_event *event, failures *f)
{
    if (!self->clips.wanted) {
        explain_no_clips(self);
        return false;
    }
    const vf_status status = shelve(self, &self->clips, event->id, fill_clip, event, next_error(f));
    note(f, status);
    return status == VF_OK;
}

/* The files come first, so that whoever reads of an event finds them. */
static void give_out(vf_chronicle *self, const ended_event *ended, failures *f)
{
    const vf_event *event = &ended->event;
    const vf_name still = vf_pattern_name(&self->stills.pattern, event->id),
                  clip = vf_pattern_name(&self->clips.pattern, event->id);
    const vf_filed_event filed = { *event, ended->has_still ? still.text : NULL,
                                   cut_clip(self, event, f) ? clip.text : NULL };
    ++*self->job->events;
    note(f, write_row(self, &filed, next_error(f)));
    note(f, vf_records_event(self->outlet.records, self->job, &filed, next_error(f)));
}

/* Reading runs ahead by chance, so the frames' time decides: records then keep one order. */
static bool is_ready(const vf_chronicle *self, const vf_event *event, double now)
{
    const double end = event->end + self->settings.motion.after;
    return !self->clips.wanted || now == INFINITY ||
           (now >= vf_clip_ready_time(end) && vf_clip_is_ready(self->job->source, end));
}

/* `now` is infinite once the frames are over. */
static void give_out_waiting(vf_chronicle *self, double now, failures *f)
{
    while (self->waiting_count > 0 && is_ready(self, &self->waiting->event, now)) {
        give_out(self, self->waiting, f);
        memmove(self->waiting, self->waiting + 1,
                (size_t)--self->waiting_count * sizeof *self->waiting);
    }
}

static vf_status end_event(vf_chronicle *self, const vf_event *event, vf_error *err)
{
    const uint8_t *picture = self->pictures[event->region];
    const vf_status status =
        picture ? shelve(self, &self->stills, event->id, fill_still, picture, err) : VF_OK;
    if (self->history)
        vf_history_mark(self->history, event);
    const ended_event ended = { *event, picture && status == VF_OK };
    if (!av_dynarray2_add((void **)&self->waiting, &self->waiting_count, sizeof ended,
                          (const uint8_t *)&ended))
        return vf_fail_memory(err);
    return status;
}

static vf_status picture_event(vf_chronicle *self, const vf_event *event, const vf_result *result,
                               vf_error *err)
{
    uint8_t **rgb = &self->pictures[event->region];
    if (!*rgb)
        *rgb = malloc(3 * vf_area(self->job->size));
    return *rgb ? vf_annotate_still(result, &self->settings, event, *rgb, err)
                : vf_fail_memory(err);
}

static void forget_the_past(const vf_chronicle *self, double now)
{
    double earliest = fmin(now, vf_events_earliest_start(self->events));
    for (int i = 0; i < self->waiting_count; i++)
        earliest = fmin(earliest, self->waiting[i].event.start);
    vf_clip_forget(self->job->source, earliest - self->settings.motion.before);
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_chronicle *self = (vf_chronicle *)sink;
    if (self->job->is_futile)
        return VF_OK;
    if (self->streams && self->frames == 0)
        VF_TRY(vf_records_stream(self->outlet.records, "", err));
    if (self->heatmap.wanted)
        VF_TRY(vf_heat_add(&self->heat, result, err));
    if (self->history)
        vf_history_add(self->history, result);
    self->frames++;

    vf_event_news news;
    vf_events_add(self->events, result, &news);
    failures f = { .first = err };
    for (int i = 0; i < news.ended_count; i++)
        note(&f, end_event(self, &news.ended[i], next_error(&f)));
    for (int i = 0; self->stills.wanted && i < news.pictured_count; i++)
        note(&f, picture_event(self, &news.pictured[i], result, next_error(&f)));
    give_out_waiting(self, result->stamp.time, &f);
    if (self->clips.wanted)
        forget_the_past(self, result->stamp.time);
    return f.status;
}

vf_status vf_chronicle_finish(vf_chronicle *self, vf_error *err)
{
    if (self->frames == 0)
        return VF_OK;
    vf_event_news news;
    vf_events_flush(self->events, &news);
    failures f = { .first = err };
    for (int i = 0; i < news.ended_count; i++)
        note(&f, end_event(self, &news.ended[i], next_error(&f)));
    give_out_waiting(self, INFINITY, &f);

    const vf_listed_job *listed = self->job->listed;
    const vf_status tabled =
        shelve(self, &self->table, 0, fill_table, vf_events_header, next_error(&f));
    if (tabled == VF_OK)
        vf_gathering_add(&self->outlet.records->gathering, listed);
    note(&f, tabled);
    note(&f, shelve(self, &self->plot, 0, fill_plot, listed->name, next_error(&f)));
    note(&f, shelve(self, &self->heatmap, 0, fill_heatmap, &self->heat, next_error(&f)));
    return f.status;
}

/* NULL if the kind is not written here. */
static shelf *shelf_for(vf_chronicle *self, const vf_kind *kind)
{
    if (vf_kind_shows_frames(kind))
        return NULL;
    switch (kind->format) {
    case VF_MOTION_EVENTS:
        return &self->table;
    case VF_MOTION_PLOT:
        return &self->plot;
    case VF_MOTION_HEATMAP:
        return &self->heatmap;
    case VF_MOTION_STILLS:
        return &self->stills;
    default: {
        const char *extension = vf_clip_extension(self->job->source);
        return extension && strcmp(extension, kind->extension) == 0 ? &self->clips : NULL;
    }
    }
}

static void announce_files(vf_chronicle *self)
{
    const vf_output_job *job = self->job;
    const vf_choices choices = vf_choose_kinds(job->output);
    for (const vf_choice *c = choices.items; c < choices.items + choices.count; c++) {
        shelf *on = shelf_for(self, c->kind);
        if (!on)
            continue;
        on->wanted = true;
        on->pattern = on == &self->table
                          ? vf_gathering_job_table(&self->outlet.records->gathering, job->listed)
                          : vf_choice_pattern(*c, false);
        on->series = vf_folder_add(self->outlet.folder, &on->pattern, VF_NO_NUMBERS);
        self->sink.products |= vf_choice_products(*c, job->output, job->settings);
    }
}

vf_chronicle *vf_chronicle_open(const vf_output_job *job, vf_outlet outlet)
{
    vf_chronicle *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->sink.commit = commit;
    self->job = job;
    self->outlet = outlet;
    /* The detector is part of it only with --require, so that a mix changes none of its files. */
    self->settings = *job->settings;
    self->settings.detect.enabled = job->settings->motion.require != NULL;
    self->streams = vf_route_of(job->output, VF_TO_MOTION) == VF_ROUTE_STREAM;
    if (outlet.folder)
        announce_files(self);
    self->events = vf_events_open(&self->settings);
    self->history = self->plot.wanted ? vf_history_open(&self->settings) : NULL;
    if (self->events && (self->history || !self->plot.wanted))
        return self;
    vf_chronicle_close(self);
    return NULL;
}

vf_sink *vf_chronicle_sink(vf_chronicle *self)
{
    return &self->sink;
}

void vf_chronicle_close(vf_chronicle *self)
{
    if (!self)
        return;
    for (int i = 0; i < VF_MAX_REGIONS; i++)
        free(self->pictures[i]);
    av_free(self->waiting);
    vf_heat_free(&self->heat);
    vf_history_close(self->history);
    vf_events_close(self->events);
    free(self);
}
