#include "cli/vflow/progress_sink.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"
#include "io/name.h"
#include "io/write/files.h"

static bool streams_text(const vf_write_settings *output)
{
    for (vf_destination to = 0; to < VF_DESTINATIONS; to++) {
        const vf_kind *kind = vf_streamed_kind(output, to);
        if (kind && kind->table)
            return true;
    }
    return vf_is_standard_stream(output->json) || vf_is_standard_stream(output->csv);
}

/* Records that reach the terminal, directly or through a filter such as jq, would tear the bar. */
static bool records_may_reach_terminal(const vf_write_settings *output)
{
    struct stat about;
    if (!streams_text(output))
        return false;
    return isatty(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &about) == 0 && S_ISFIFO(about.st_mode));
}

/* Tracks are numbered without gaps. */
static void count_finds(vf_finds *finds, const vf_detect_result *found, int earlier_tracks)
{
    finds->detections += (int64_t)found->count;
    for (size_t i = 0; i < found->count; i++)
        finds->tracks = MAX(finds->tracks, found->items[i].track - earlier_tracks);
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work, (void)err;
    vf_progress_sink *self = (vf_progress_sink *)sink;
    if (self->notices && (result->has_pair || !self->needs_pair)) {
        vf_notices_release(self->notices);
        self->notices = NULL;
    }
    count_finds(self->finds, &result->detect, self->earlier_tracks);
    self->progress->done++;
    return VF_OK;
}

vf_progress_sink vf_progress_sink_begin(const vf_config *config, const vf_source *source,
                                        const vf_job_order *order, vf_finds *finds)
{
    vf_progress_begin(order->progress, source->expected_frames);
    return (vf_progress_sink){
        .sink = { .commit = commit },
        /* Off a terminal, warnings wait for the job's end, unless a live input may never reach one.
         */
        .notices = vf_console_is_terminal() || source->live ? order->notices : NULL,
        .needs_pair = config->output.needs_pair,
        .progress = order->progress,
        .finds = finds,
    };
}

bool vf_shows_progress(const vf_config *config)
{
    return vf_console_is_terminal() && !config->quiet &&
           !records_may_reach_terminal(&config->output);
}
