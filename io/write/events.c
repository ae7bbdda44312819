#include "io/write/events.h"

#include <libavutil/mem.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/analyses/annotate/annotate.h"
#include "core/analyses/events/plot.h"
#include "core/analyses/heatmap/drawing.h"
#include "io/formats/png.h"
#include "io/input/clips.h"
#include "io/name.h"
#include "io/text.h"

/* An event that has ended, and whose clip may reach past what has been read. */
typedef struct {
    vf_event event;
    bool has_still;
} ended_event;

struct vf_event_writer {
    vf_sink sink; /* first, since its commit is given its address */
    const vf_write_job *job;
    vf_target target;
    vf_settings settings; /* as if motion ran alone */
    vf_job_file table, rejected, plot, heatmap;
    vf_files *stills, *clips; /* NULL if they are not wanted */
    bool streams;

    vf_segmenter *events;
    vf_history *history;
    vf_heat heat;
    uint8_t *pictures[VF_MAX_REGIONS]; /* of each area's open event */
    ended_event *waiting;
    int waiting_count;
    int64_t frames;
};

static vf_status write_still(const vf_event_writer *self, int64_t id, const uint8_t *rgb,
                             vf_error *err)
{
    if (vf_files_is_kept(self->stills, id))
        return VF_OK;
    vf_temporary still;
    VF_TRY(vf_files_create(self->stills, id, &still, err));
    vf_png_write(&still.file, &(vf_png){ self->job->size, 3, 8, rgb, NULL });
    return vf_files_publish(self->stills, id, &still, err);
}

static vf_status write_clip(const vf_event_writer *self, const vf_event *event, vf_error *err)
{
    if (vf_files_is_kept(self->clips, event->id))
        return VF_OK;
    const vf_motion_settings *motion = &self->settings.motion;
    const vf_path path = vf_files_path(self->clips, event->id);
    vf_temporary clip;
    VF_TRY(vf_files_create(self->clips, event->id, &clip, err));
    vf_status status = vf_clip_cut(self->job->source, event->start - motion->before,
                                   event->end + motion->after, &clip.file, path.text, err);
    if (status == VF_OK)
        status = vf_files_publish(self->clips, event->id, &clip, err);
    vf_temporary_discard(&clip);
    return status;
}

static vf_status draw_plot(const vf_event_writer *self, uint8_t *rgb, vf_error *err)
{
    char *title = vf_hide_secrets(vf_input_label(self->job->listed->name));
    const vf_status status =
        title ? vf_draw_plot(self->history, title, rgb, err) : vf_fail_memory(err);
    free(title);
    return status;
}

static vf_status draw_heatmap(const vf_event_writer *self, uint8_t *rgb, vf_error *err)
{
    return vf_draw_heatmap(&self->heat, &self->settings, rgb, err);
}

static vf_status write_picture(vf_event_writer *self, vf_job_file *file, vf_size size,
                               vf_status (*draw)(const vf_event_writer *, uint8_t *, vf_error *),
                               vf_error *err)
{
    if (!vf_job_file_is_due(file))
        return VF_OK;
    VF_TRY(vf_job_file_open(file, err));
    uint8_t *rgb = malloc(3 * vf_area(size));
    const vf_status status = rgb ? draw(self, rgb, err) : vf_fail_memory(err);
    if (status == VF_OK)
        vf_png_write(&file->temporary.file, &(vf_png){ size, 3, 8, rgb, NULL });
    free(rgb);
    return status == VF_OK ? vf_job_file_publish(file, err) : status;
}

static vf_status write_row(vf_event_writer *self, vf_job_file *table, const vf_filed_event *filed,
                           vf_error *err)
{
    const bool streams = self->streams && table == &self->table;
    if (!streams && !vf_job_file_is_due(table))
        return VF_OK;
    char *row = vf_csv_event(self->job, filed);
    if (!row)
        return vf_fail_memory(err);
    const vf_status status = streams ? vf_records_stream(self->target.records, row, err)
                                     : vf_job_file_add_rows(table, row, err);
    free(row);
    return status;
}

static void explain_no_clips(const vf_event_writer *self)
{
    const vf_write_job *job = self->job;
    if (job->output->formats[VF_TO_MOTION] & VF_MOTION_CLIPS && !vf_clip_extension(job->source) &&
        !atomic_exchange(&self->target.records->told_of_no_clips, true))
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
static bool cut_clip(vf_event_writer *self, const vf_event *event, failures *f)
{
    if (!self->clips) {
        explain_no_clips(self);
        return false;
    }
    const vf_status status = write_clip(self, event, next_error(f));
    note(f, status);
    return status == VF_OK;
}

/* The files come first, so that whoever reads of an event finds them. */
static void give_out(vf_event_writer *self, const ended_event *ended, failures *f)
{
    const vf_event *event = &ended->event;
    const bool has_clip = cut_clip(self, event, f);
    const vf_name still =
                      ended->has_still ? vf_files_name(self->stills, event->id) : vf_name_of(""),
                  clip = has_clip ? vf_files_name(self->clips, event->id) : vf_name_of("");
    const vf_filed_event filed = { *event, ended->has_still ? still.text : NULL,
                                   has_clip ? clip.text : NULL };
    ++*self->job->events;
    note(f, write_row(self, &self->table, &filed, next_error(f)));
    note(f, vf_records_event(self->target.records, self->job, &filed, next_error(f)));
}

/* Reading runs ahead by chance, so the frames' time decides: records then keep one order. */
static bool is_ready(const vf_event_writer *self, const vf_event *event, double now)
{
    const double end = event->end + self->settings.motion.after;
    return !self->clips || now == INFINITY ||
           (now >= vf_clip_ready_time(end) && vf_clip_is_ready(self->job->source, end));
}

/* `now` is infinite once the frames are over. */
static void give_out_waiting(vf_event_writer *self, double now, failures *f)
{
    while (self->waiting_count > 0 && is_ready(self, &self->waiting->event, now)) {
        give_out(self, self->waiting, f);
        memmove(self->waiting, self->waiting + 1,
                (size_t)--self->waiting_count * sizeof *self->waiting);
    }
}

static vf_status reserve_ids(const vf_event_writer *self, vf_counts counts, vf_error *err)
{
    return self->target.folder && self->job->input->type == VF_INPUT_LIVE
               ? vf_folder_reserve_numbers(self->target.folder, counts, err)
               : VF_OK;
}

static vf_status end_event(vf_event_writer *self, vf_event *event, vf_error *err)
{
    event->id += self->job->earlier.events;
    VF_TRY(reserve_ids(self, (vf_counts){ .events = event->id }, err));
    const uint8_t *picture = self->pictures[event->region];
    const vf_status status = picture ? write_still(self, event->id, picture, err) : VF_OK;
    if (self->history)
        vf_history_mark(self->history, event);
    const ended_event ended = { *event, picture && status == VF_OK };
    if (!av_dynarray2_add((void **)&self->waiting, &self->waiting_count, sizeof ended,
                          (const uint8_t *)&ended))
        return vf_fail_memory(err);
    return status;
}

static vf_status reject_event(vf_event_writer *self, vf_event *event, vf_error *err)
{
    event->id += self->job->earlier.rejected;
    VF_TRY(reserve_ids(self, (vf_counts){ .rejected = event->id }, err));
    ++*self->job->rejected;
    return write_row(self, &self->rejected, &(vf_filed_event){ .event = *event }, err);
}

static void end_events(vf_event_writer *self, vf_event_news *news, failures *f)
{
    for (int i = 0; i < news->ended_count; i++)
        note(f, end_event(self, &news->ended[i], next_error(f)));
    for (int i = 0; i < news->rejected_count; i++)
        note(f, reject_event(self, &news->rejected[i], next_error(f)));
}

static vf_status picture_event(vf_event_writer *self, const vf_event *event,
                               const vf_result *result, vf_error *err)
{
    uint8_t **rgb = &self->pictures[event->region];
    if (!*rgb)
        *rgb = malloc(3 * vf_area(self->job->size));
    return *rgb ? vf_annotate_still(result, &self->settings, event, *rgb, err)
                : vf_fail_memory(err);
}

static void forget_the_past(const vf_event_writer *self, double now)
{
    double earliest = fmin(now, vf_segmenter_earliest_start(self->events));
    for (int i = 0; i < self->waiting_count; i++)
        earliest = fmin(earliest, self->waiting[i].event.start);
    vf_clip_forget(self->job->source, earliest - self->settings.motion.before);
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_event_writer *self = (vf_event_writer *)sink;
    if (self->job->is_futile)
        return VF_OK;
    if (self->streams && self->frames == 0)
        VF_TRY(vf_records_stream(self->target.records, "", err));
    if (self->heatmap.files)
        VF_TRY(vf_heat_add(&self->heat, result, err));
    if (self->history)
        vf_history_add(self->history, result);
    self->frames++;

    vf_event_news news;
    vf_segmenter_add(self->events, result, &news);
    failures f = { .first = err };
    end_events(self, &news, &f);
    for (int i = 0; self->stills && i < news.pictured_count; i++)
        note(&f, picture_event(self, &news.pictured[i], result, next_error(&f)));
    give_out_waiting(self, result->stamp.time, &f);
    if (self->clips)
        forget_the_past(self, result->stamp.time);
    return f.status;
}

vf_status vf_event_writer_finish(vf_event_writer *self, vf_error *err)
{
    if (self->frames == 0)
        return VF_OK;
    vf_event_news news;
    vf_segmenter_flush(self->events, &news);
    failures f = { .first = err };
    end_events(self, &news, &f);
    give_out_waiting(self, INFINITY, &f);

    if (vf_job_file_is_due(&self->table))
        note(&f, vf_job_file_publish(&self->table, next_error(&f)));
    if (vf_job_file_is_due(&self->rejected))
        note(&f, vf_job_file_publish(&self->rejected, next_error(&f)));
    vf_merged_events_add(&self->target.records->events, self->job->listed);
    vf_merged_events_add(&self->target.records->rejected, self->job->listed);
    const vf_size plot = { VF_PLOT_WIDTH, VF_PLOT_HEIGHT };
    note(&f, write_picture(self, &self->plot, plot, draw_plot, next_error(&f)));
    note(&f, write_picture(self, &self->heatmap, self->job->size, draw_heatmap, next_error(&f)));
    return f.status;
}

static vf_status announce(vf_event_writer *self, vf_choice choice, vf_error *err)
{
    const vf_write_job *job = self->job;
    vf_folder *folder = self->target.folder;
    const vf_kind *kind = choice.kind;
    const char *container = vf_clip_extension(job->source);
    if (kind->format == VF_MOTION_CLIPS && (!container || strcmp(container, kind->extension) != 0))
        return VF_OK;
    self->sink.products |= vf_choice_products(choice, job->output, job->settings);
    if (kind->table) {
        const bool is_kept = kind->format == VF_MOTION_EVENTS;
        const vf_records *records = self->target.records;
        const vf_name name =
            vf_merged_events_source(is_kept ? &records->events : &records->rejected, job->listed);
        return vf_job_file_init(is_kept ? &self->table : &self->rejected, folder, job, choice,
                                &name, err);
    }
    if (kind->covers == VF_WHOLE_JOB)
        return vf_job_file_init(kind->format == VF_MOTION_PLOT ? &self->plot : &self->heatmap,
                                folder, job, choice, NULL, err);
    const vf_pattern pattern = vf_choice_pattern(choice, false);
    return vf_folder_add_series(folder, vf_destinations[VF_TO_MOTION].name, &pattern, VF_NO_NUMBERS,
                                kind->format == VF_MOTION_STILLS ? &self->stills : &self->clips,
                                err);
}

vf_status vf_event_writer_open(const vf_write_job *job, vf_target target, vf_event_writer **writer,
                               vf_error *err)
{
    vf_event_writer *self = *writer = calloc(1, sizeof *self);
    if (!self)
        return vf_fail_memory(err);
    self->sink.commit = commit;
    self->job = job;
    self->target = target;
    /* The detector is part of it only with --require, so that a mix changes none of its files. */
    self->settings = *job->settings;
    self->settings.detect.enabled = job->settings->motion.require != NULL;
    self->streams = vf_route_of(job->output, VF_TO_MOTION) == VF_ROUTE_STREAM;
    const vf_choices choices = vf_choose_kinds(job->output);
    for (int i = 0; target.folder && i < choices.count; i++)
        if (!vf_kind_shows_frames(choices.items[i].kind))
            VF_TRY(announce(self, choices.items[i], err));
    self->events = vf_segmenter_open(&self->settings);
    self->history = self->plot.files ? vf_history_open(&self->settings) : NULL;
    return self->events && (self->history || !self->plot.files) ? VF_OK : vf_fail_memory(err);
}

vf_sink *vf_event_writer_sink(vf_event_writer *self)
{
    return &self->sink;
}

void vf_event_writer_close(vf_event_writer *self)
{
    if (!self)
        return;
    for (int i = 0; i < VF_MAX_REGIONS; i++)
        free(self->pictures[i]);
    vf_job_file_close(&self->table);
    vf_job_file_close(&self->rejected);
    vf_job_file_close(&self->plot);
    vf_job_file_close(&self->heatmap);
    av_free(self->waiting);
    vf_heat_free(&self->heat);
    vf_history_close(self->history);
    vf_segmenter_close(self->events);
    free(self);
}
