#include "cli/progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "core/clock.h"
#include "io/units.h"

enum { SHORTEST_BAR = 8, LONGEST_BAR = 30, ROOM_BESIDE_BAR = 56 };

/* Adds a part to the line if all of it fits. */
__attribute__((format(printf, 3, 4))) static void append(char *line, int width, const char *format,
                                                         ...)
{
    char part[VF_PROGRESS_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);

    const size_t used = strlen(line);
    const char *gap = used ? "  " : "";
    if (used + strlen(gap) + strlen(part) <= (size_t)MIN(width, VF_PROGRESS_SIZE - 1))
        stpcpy(stpcpy(line + used, gap), part);
}

static void append_fraction(char *line, int width, double fraction)
{
    const int length = MIN(width - ROOM_BESIDE_BAR, LONGEST_BAR);
    if (length >= SHORTEST_BAR)
        append(line, width, "%3d%% [%-*.*s]", (int)(100 * fraction), length,
               (int)(length * fraction), "==============================");
    else
        append(line, width, "%3d%%", (int)(100 * fraction));
}

static void append_time_left(char *line, int width, double seconds)
{
    append(line, width, "%s left", vf_clock_text(seconds).text);
}

void vf_progress_begin(vf_progress *progress, int64_t total)
{
    progress->done = 0;
    progress->skipped = 0;
    progress->total = total;
    progress->began = vf_now();
}

void vf_progress_line(const vf_progress *progress, double now, int width,
                      char line[VF_PROGRESS_SIZE])
{
    const int64_t analysed = progress->done, total = progress->total;
    const int64_t done = MAX(progress->skipped + analysed, 1);
    /* Skipping frames is quick, so it counts towards the rate only until analysis begins. */
    const double seconds = now - progress->began,
                 rate = (double)(analysed ? analysed : done) / seconds;
    line[0] = '\0';

    /* The total is an estimate, so it is dropped once the count exceeds it. */
    if (done <= total) {
        append_fraction(line, width, (double)done / (double)total);
        append_time_left(line, width, (double)(total - done) / rate);
        append(line, width, "frame %" PRId64 " of %" PRId64, done, total);
    } else {
        append(line, width, "%s", vf_clock_text(seconds).text);
        append(line, width, "frame %" PRId64, done);
    }
    append(line, width, "%s fps", vf_rounded_text(rate).text);
}

void vf_step_progress_line(const char *step, int done, int total, double seconds, int width,
                           char line[VF_PROGRESS_SIZE])
{
    line[0] = '\0';
    append_fraction(line, width, (double)done / MAX(total, 1));
    append(line, width, "%s", step);
    if (done > 0)
        append_time_left(line, width, seconds * (total - done) / done);
}

void vf_batch_progress_add(vf_batch_progress *batch, const vf_progress *job)
{
    const int64_t done = job->done, total = job->total;
    batch->frames += done;
    if (total > 0)
        batch->under_way += (double)MIN(job->skipped + done, total) / (double)total;
}

void vf_batch_progress_line(const vf_batch_progress *batch, double now, int width,
                            char line[VF_PROGRESS_SIZE])
{
    const double seconds = now - batch->began, done = (double)batch->ended + batch->under_way;
    /* Skipping takes no time, so it says nothing of the time that is left. */
    const double worked = done - (double)batch->skipped;
    line[0] = '\0';

    append_fraction(line, width, done / (double)MAX(batch->total, 1));
    append(line, width, "%zu of %zu jobs", batch->ended, batch->total);
    if (worked > 0)
        append_time_left(line, width, seconds * ((double)batch->total - done) / worked);
    if (batch->failed)
        append(line, width, "%zu failed", batch->failed);
    append(line, width, "%s fps", vf_rounded_text((double)batch->frames / seconds).text);
}
