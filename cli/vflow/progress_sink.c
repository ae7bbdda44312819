#include "cli/vflow/progress_sink.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"
#include "io/name.h"
#include "io/write/files.h"

static bool streams_text(const vf_config *config)
{
    const vf_write_settings *output = &config->output;
    for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++) {
        const vf_file_spec *spec = vf_streamed_file(&config->settings, to);
        if (spec && spec->format->table)
            return true;
    }
    return vf_is_standard_stream(output->json) || vf_is_standard_stream(output->csv) ||
           vf_is_standard_stream(output->summary);
}

/* Records that reach the terminal, directly or through a filter such as jq, would tear the bar. */
static bool records_may_reach_terminal(const vf_config *config)
{
    struct stat about;
    if (!streams_text(config))
        return false;
    return isatty(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &about) == 0 && S_ISFIFO(about.st_mode));
}

static vf_status count_rows(vf_sink *sink, const vf_result *result, vf_error *err)
{
    (void)err;
    vf_progress_sink *self = (vf_progress_sink *)sink;
    for (int i = 0; self->outputs.items[i]; i++)
        self->counts[i] += (int64_t)vf_value_of(result, self->outputs.items[i]).count;
    return VF_OK;
}

static vf_status commit(vf_sink *sink, const vf_result *result, void *work, vf_error *err)
{
    (void)work;
    vf_progress_sink *self = (vf_progress_sink *)sink;
    if (self->notices && (result->has_pair || !self->needs_pair)) {
        vf_notices_release(self->notices);
        self->notices = NULL;
    }
    self->progress->done++;
    return count_rows(sink, result, err);
}

vf_progress_sink vf_progress_sink_begin(const vf_config *config, const vf_source *source,
                                        const vf_job_order *order, int64_t *counts)
{
    vf_progress_begin(order->progress, source->expected_frames);
    return (vf_progress_sink){
        .sink = { .commit = commit, .finish = count_rows },
        /* Off a terminal, warnings wait for the job's end, which a live input may never reach. */
        .notices = vf_console_is_terminal() || source->live ? order->notices : NULL,
        .needs_pair = config->output.needs_pair,
        .progress = order->progress,
        .outputs = vf_outputs_of(&config->settings, true),
        .counts = counts,
    };
}

bool vf_shows_progress(const vf_config *config)
{
    return vf_console_is_terminal() && !config->quiet && !records_may_reach_terminal(config);
}
