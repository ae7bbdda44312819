/* Which video packets make a clip, and when each is shown, from the journal alone. */
#ifndef VF_IO_CLIP_PLAN_H
#define VF_IO_CLIP_PLAN_H

#include "io/clip/decoding_times.h"
#include "io/clip/journal.h"
#include "io/clip/layout.h"

/* How far from its picture a container may store audio. */
#define VF_INTERLEAVE_SECONDS 1.0

/* Iterates over the journal, and gives a time also to packets that became no frame. */
typedef struct {
    vf_journal *journal;
    const vf_clip_layout *layout;
    int64_t next, first_shown;
    double time, clock; /* the last that were known */
} vf_journal_cursor;

vf_journal_record vf_journal_cursor_next(vf_journal_cursor *cursor);

typedef struct {
    int64_t preroll;    /* the key packet from which to read, so as to miss no audio */
    int64_t first, end; /* a key packet, and the one after the clip's last */
    double origin;      /* the time of the first frame; those shown before it are left out */
    double latest;      /* the time of the one that is shown last */
    int reordering;     /* at most so many packets come before any one and are shown after it */
    bool in_band;       /* as vf_clip_layout_start() takes it */
    vf_range range;     /* as vf_transcoder_open() takes it; the caller sets it */
    vf_date date;       /* at `origin`; the caller sets it too */
    vf_journal_cursor cursor; /* stands at first */
} vf_clip_plan;

vf_clip_plan vf_clip_plan_for(vf_journal *journal, const vf_clip_layout *layout, double start,
                              double end);

/* The preroll of a clip that starts at this time. */
int64_t vf_clip_preroll(vf_journal *journal, const vf_clip_layout *layout, double start);

/* The video packets that lie within VF_INTERLEAVE_SECONDS. */
int64_t vf_interleave_packets(const vf_clip_layout *layout);

#endif
