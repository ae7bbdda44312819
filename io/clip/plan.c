#include "io/clip/plan.h"

#include <math.h>

/* A decoder that enters an open GOP drops frames if the clip ends sooner than this. */
enum { RECOVERY_PACKETS = 8 };

/* Times that differ by less are the same. */
static const double SLACK = 1e-6;

vf_journal_record vf_journal_cursor_next(vf_journal_cursor *cursor)
{
    const int64_t number = cursor->next++;
    vf_journal_record record = vf_journal_lookup(cursor->journal, number);
    if (isnan(record.clock))
        record.clock = cursor->clock;
    if (isnan(record.time) && record.pts != AV_NOPTS_VALUE)
        record.time = (double)record.pts * av_q2d(cursor->layout->streams[0].unit) - record.clock;
    if (isnan(record.time))
        record.time = cursor->time + (number < cursor->first_shown ? 1 : 0.5) / cursor->layout->fps;
    cursor->time = record.time;
    cursor->clock = record.clock;
    return record;
}

static int64_t first_shown_from(vf_journal *journal, int64_t number)
{
    const int64_t end = vf_journal_extent_of(journal).decoded;
    while (number + 1 < end && isnan(vf_journal_lookup(journal, number).time))
        number++;
    return number;
}

static vf_journal_cursor cursor_from(vf_journal *journal, const vf_clip_layout *layout,
                                     int64_t number)
{
    const int64_t shown = first_shown_from(journal, number);
    const vf_journal_record record = vf_journal_lookup(journal, shown);
    const double before = record.time - (double)(shown - number + 1) / layout->fps;
    return (vf_journal_cursor){ journal, layout, number, shown, before, record.clock };
}

/* The first packet that was read only after a frame later than this time. */
static int64_t first_read_after(vf_journal *journal, vf_journal_extent extent, double time)
{
    int64_t low = extent.first, high = extent.count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (vf_journal_lookup(journal, middle).reached > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static int64_t key_at_or_before(vf_journal *journal, int64_t number)
{
    const int64_t first = vf_journal_extent_of(journal).first;
    return number > first ? FFMAX(vf_journal_lookup(journal, number).key, first) : first;
}

static int64_t key_for(vf_journal *journal, double start)
{
    const vf_journal_extent extent = vf_journal_extent_of(journal);
    for (int64_t key = first_read_after(journal, extent, start + SLACK); key > extent.first;) {
        key = key_at_or_before(journal, key - 1);
        if (vf_journal_lookup(journal, key).time <= start + SLACK)
            return key;
    }
    /* An edit list may hide the key frame that the first frames need. */
    return key_at_or_before(journal, first_shown_from(journal, extent.first));
}

int64_t vf_interleave_packets(const vf_clip_layout *layout)
{
    return layout->count > 1 ? 1 + llround(fmin(layout->fps, 1000) * VF_INTERLEAVE_SECONDS) : 0;
}

static int64_t preroll_of(vf_journal *journal, const vf_clip_layout *layout, int64_t key)
{
    return key_at_or_before(journal, key - vf_interleave_packets(layout));
}

int64_t vf_clip_preroll(vf_journal *journal, const vf_clip_layout *layout, double start)
{
    return preroll_of(journal, layout, key_for(journal, start));
}

static int count_later(const double *times, double time)
{
    int later = 0;
    for (int i = 0; i < VF_MAX_REORDERING; i++)
        later += times[i] > time;
    return later;
}

/* The clip ends only before a packet that is shown after all so far, so that it has no gaps. */
static void find_end(vf_clip_plan *plan, double end)
{
    const int64_t decoded = vf_journal_extent_of(plan->cursor.journal).decoded;
    vf_journal_cursor cursor = plan->cursor;
    plan->origin = plan->latest = vf_journal_cursor_next(&cursor).time;
    double recent[VF_MAX_REORDERING] = { 0 }; /* from the origin */
    int64_t shortest = 0;
    for (plan->end = cursor.next; plan->end < decoded; plan->end++) {
        const double time = vf_journal_cursor_next(&cursor).time;
        if (time > plan->latest && plan->latest >= end - SLACK && plan->end >= shortest)
            break;
        if (time < plan->origin) {
            shortest = plan->end + RECOVERY_PACKETS;
            continue;
        }
        plan->latest = fmax(plan->latest, time);
        plan->reordering = FFMAX(plan->reordering, count_later(recent, time - plan->origin));
        recent[plan->end % VF_MAX_REORDERING] = time - plan->origin;
    }
}

/* A clip that is encoded anew need not begin with the input's key frame. */
static void begin_at_frame(vf_clip_plan *plan, double start)
{
    for (vf_journal_cursor cursor = plan->cursor; cursor.next < plan->end;) {
        const double time = vf_journal_cursor_next(&cursor).time;
        if (time <= start + SLACK)
            plan->origin = fmax(plan->origin, time);
    }
    plan->reordering = 0;
}

vf_clip_plan vf_clip_plan_for(vf_journal *journal, const vf_clip_layout *layout, double start,
                              double end)
{
    vf_clip_plan plan = { .first = key_for(journal, start) };
    plan.preroll = preroll_of(journal, layout, plan.first);
    plan.cursor = cursor_from(journal, layout, plan.first);
    find_end(&plan, fmax(end, 0));
    if (layout->original.parameters)
        begin_at_frame(&plan, fmax(start, 0));
    plan.in_band = vf_journal_lookup(journal, plan.end - 1).in_band;
    return plan;
}
