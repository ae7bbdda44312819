#include "core/analyses/events/history.h"

#include <stdlib.h>
#include <string.h>

#include "core/maths.h"

vf_history *vf_history_open(const vf_settings *settings)
{
    const size_t areas = (size_t)vf_event_areas(settings);
    vf_history *history = calloc(1, sizeof *history + areas * sizeof *history->bins);
    if (!history)
        return NULL;
    history->settings = settings;
    history->bin_seconds = 0x1p-20;
    return history;
}

void vf_history_close(vf_history *history)
{
    free(history);
}

static void merge_pairs(vf_history_bin *bins)
{
    enum { HALF = VF_HISTORY_BINS / 2 };
    for (size_t i = 0; i < HALF; i++) {
        const vf_history_bin a = bins[2 * i], b = bins[2 * i + 1];
        bins[i] = (vf_history_bin){ vf_maxf(a.peak, b.peak), a.has_frame || b.has_frame,
                                    a.in_event || b.in_event };
    }
    memset(bins + HALF, 0, HALF * sizeof *bins);
}

static int bin_at(const vf_history *history, double time)
{
    return (int)((time - history->start) / history->bin_seconds);
}

void vf_history_add(vf_history *history, const vf_result *result)
{
    const int areas = vf_event_areas(history->settings);
    const vf_stamp stamp = result->stamp;
    if (history->frames++ == 0) {
        history->start = history->end = stamp.time;
        history->first = stamp;
        history->date = stamp.date;
    }
    /* Images are named by dates that their nominal times do not follow. */
    const double elapsed = stamp.time - history->start;
    if (fabs(stamp.date.seconds - history->date.seconds - elapsed) > 1 + 0.01 * elapsed)
        history->date = (vf_date){ 0 };
    history->end = fmax(history->end, result->stamp.time);
    while (history->end - history->start >= VF_HISTORY_BINS * history->bin_seconds) {
        for (int i = 0; i < areas; i++)
            merge_pairs(history->bins[i]);
        history->bin_seconds *= 2;
    }
    for (int i = 0; i < areas; i++) {
        vf_history_bin *bin = &history->bins[i][bin_at(history, history->end)];
        bin->peak = vf_maxf(bin->peak, (float)vf_event_numbers(result, history->settings, i).share);
        bin->has_frame = true;
    }
}

void vf_history_mark(vf_history *history, const vf_event *event)
{
    if (event->end < history->start)
        return;
    history->events++;
    for (int i = bin_at(history, fmax(event->start, history->start));
         i <= bin_at(history, event->end); i++)
        history->bins[event->region][i].in_event = true;
}
