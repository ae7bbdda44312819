#include "io/input/overlap.h"

#include <math.h>
#include <stdlib.h>

#include "io/clip/packet_list.h"
#include "io/ffmpeg/extent.h"

static const double TIME_ROUNDING = 0.002, NAME_ROUNDING = 1;

static bool read_packets(const char *name, const vf_stop *stop, vf_packet_list *list)
{
    vf_demuxer demuxer = { 0 };
    vf_error unused;
    const bool is_read =
        vf_demuxer_open(&demuxer, name, stop, &unused) == VF_OK &&
        vf_packet_list_read(list, &demuxer, vf_nominal_fps(&demuxer, (AVRational){ 0, 1 }),
                            &unused) == VF_OK;
    vf_demuxer_close(&demuxer);
    return is_read;
}

static vf_overlap overlap_of_lists(const vf_packet_list *earlier, const vf_packet_list *later,
                                   double suggested)
{
    /* Rendered footage can repeat itself, so no more is taken than suggested if that will do. */
    size_t key = vf_packets_before(earlier, later, suggested + TIME_ROUNDING);
    if (key == earlier->count)
        key = vf_packets_before(earlier, later, suggested + NAME_ROUNDING);
    if (key == 0 || key == earlier->count)
        return (vf_overlap){ 0 };

    /* In the later file's timestamps: the last picture that both have, and the first after it. */
    double last = -INFINITY, next = INFINITY;
    for (size_t i = key; i < earlier->count; i++)
        last = fmax(last, earlier->packets[i].start);
    last += later->packets[0].start - earlier->packets[key].start +
            (later->packets[0].end - later->packets[0].start) / 2;
    int64_t frames = 0;
    for (const vf_listed_packet *p = later->packets; p < later->packets + later->count; p++) {
        frames += !p->hidden && p->start <= last;
        if (!p->hidden && p->start > last)
            next = fmin(next, p->start);
    }
    if (next == INFINITY)
        return (vf_overlap){ 0 };
    return (vf_overlap){ next - vf_packet_span_of(later, later->count).origin, frames };
}

vf_overlap vf_overlap_of(const char *earlier, const char *later, double suggested,
                         const atomic_int *interrupt)
{
    const vf_stop stop = { .interrupt = interrupt };
    vf_packet_list lists[2] = { 0 };
    const vf_overlap overlap =
        read_packets(earlier, &stop, &lists[0]) && read_packets(later, &stop, &lists[1])
            ? overlap_of_lists(&lists[0], &lists[1], suggested)
            : (vf_overlap){ 0 };
    free(lists[0].packets);
    free(lists[1].packets);
    return overlap;
}
