#include "core/analyses/crossings/counter.h"

#include <math.h>

#include "core/array.h"

/* Where a point lies: along the line, from 0 at its first point to 1 at its second, and to the
 * right of it, in source pixels. */
typedef struct {
    double along, right;
} position;

/* What a track has done at one line since it was last clear of it. */
typedef struct {
    position last;
    double margin;                /* how far its centre must be from the line for it to be clear */
    double leftmost, rightmost;   /* of its centre */
    int net;                      /* its passes to the right, less those to the left */
    vf_stamp passed_at[VF_SIDES]; /* the latest to each side */
} passage;

typedef struct {
    vf_track track;
    bool has_position;
    vf_stamp seen_at;
    passage passages[]; /* for each line */
} track_state;

vf_counter vf_counter_begin(const vf_polygons *lines, vf_geometry geometry)
{
    return (vf_counter){ lines, geometry,
                         .states.item_bytes =
                             sizeof(track_state) + (size_t)lines->count * sizeof(passage) };
}

void vf_counter_free(vf_counter *counter)
{
    free(counter->states.items);
    free(counter->certain);
}

static position position_of(const vf_counter *c, int line, vf_point analysed)
{
    const vf_point *ends = c->lines->items[line].points, p = vf_to_source(&c->geometry, analysed);
    const double dx = ends[1].x - ends[0].x, dy = ends[1].y - ends[0].y, length = hypot(dx, dy);
    const double x = p.x - ends[0].x, y = p.y - ends[0].y;
    return (position){ (x * dx + y * dy) / length / length, (y * dx - x * dy) / length };
}

/* Half of the box's extent across the line, taking the thing for an ellipse. */
static double margin_of(const vf_counter *c, int line, vf_box box)
{
    const double corner = position_of(c, line, (vf_point){ 0, 0 }).right;
    return hypot(position_of(c, line, (vf_point){ box.width, 0 }).right - corner,
                 position_of(c, line, (vf_point){ 0, box.height }).right - corner) /
           2;
}

static vf_status report(vf_counter *c, const vf_track *track, int line, passage *p, vf_error *err)
{
    if (!p->net || !track->number || track->is_doubtful)
        return VF_OK;
    const vf_side side = p->net > 0 ? VF_RIGHT : VF_LEFT;
    p->net = 0;
    return VF_APPEND(c->certain, c->certain_count,
                     (vf_crossing){ line, side, p->passed_at[side], track->number, track->label })
               ? VF_OK
               : vf_fail_memory(err);
}

/* A box that has only jittered on the line has not crossed it. */
static vf_status end_track(void *counter, void *item, vf_error *err)
{
    vf_counter *c = counter;
    track_state *s = item;
    for (int line = 0; line < c->lines->count; line++) {
        passage *p = &s->passages[line];
        if (p->rightmost - p->leftmost >= p->margin)
            VF_TRY(report(c, &s->track, line, p, err));
    }
    return VF_OK;
}

static void move_to(passage *p, position now, vf_stamp before, vf_stamp stamp)
{
    const position last = p->last;
    if ((last.right >= 0) == (now.right >= 0))
        return;
    const double part = last.right / (last.right - now.right);
    const double along = last.along + part * (now.along - last.along);
    if (along < 0 || along > 1)
        return;
    p->net += now.right >= 0 ? 1 : -1;
    p->passed_at[now.right >= 0 ? VF_RIGHT : VF_LEFT] = part < 0.5 ? before : stamp;
}

static vf_status follow(vf_counter *c, track_state *s, vf_stamp stamp, vf_error *err)
{
    for (int line = 0; line < c->lines->count; line++) {
        passage *p = &s->passages[line];
        const position now = position_of(c, line, vf_box_centre(s->track.box));
        const double margin = margin_of(c, line, s->track.box);
        if (s->has_position)
            move_to(p, now, s->seen_at, stamp);
        /* The margin does not shrink on the line, where the mask of what stands still fades. */
        const bool is_clear = fabs(now.right) >= fmax(margin, p->margin);
        if (is_clear)
            VF_TRY(report(c, &s->track, line, p, err));
        const bool starts_anew = !s->has_position || (is_clear && !p->net);
        p->last = now;
        p->margin = starts_anew ? margin : fmax(margin, p->margin);
        p->leftmost = starts_anew ? now.right : fmin(p->leftmost, now.right);
        p->rightmost = starts_anew ? now.right : fmax(p->rightmost, now.right);
    }
    s->has_position = true;
    s->seen_at = stamp;
    return VF_OK;
}

vf_status vf_counter_add(vf_counter *c, vf_stamp stamp, vf_tracks tracks, vf_error *err)
{
    c->certain_count = 0;
    VF_TRY(vf_track_states_align(&c->states, tracks, end_track, c, err));
    for (size_t i = 0; i < tracks.count; i++) {
        track_state *s = (track_state *)((char *)c->states.items + i * c->states.item_bytes);
        s->track = tracks.items[i];
        if (s->track.is_seen)
            VF_TRY(follow(c, s, stamp, err));
    }
    return VF_OK;
}

/* Narrows the part of a line, from 0 to 1, that lies between two limits on one axis. */
static void clip(double from, double to, double low, double high, double part[2])
{
    if (from == to) {
        part[1] = from > low && from < high ? part[1] : 0;
        return;
    }
    const double a = (low - from) / (to - from), b = (high - from) / (to - from);
    part[0] = fmax(part[0], fmin(a, b));
    part[1] = fmin(part[1], fmax(a, b));
}

bool vf_line_within(const vf_polygon *line, vf_rect rect, vf_point ends[2])
{
    const vf_point a = line->points[0], b = line->points[1];
    double part[2] = { 0, 1 };
    clip(a.x, b.x, rect.x, rect.x + rect.width, part);
    clip(a.y, b.y, rect.y, rect.y + rect.height, part);
    for (int i = 0; i < 2; i++)
        ends[i] = (vf_point){ a.x + part[i] * (b.x - a.x), a.y + part[i] * (b.y - a.y) };
    return part[0] < part[1];
}
