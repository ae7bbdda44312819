#include "io/clip/decoding_times.h"

#include <libavutil/common.h>

static int64_t next_time(vf_decoding_times *t, const AVPacket *packet)
{
    t->pending[t->pending_count++] = packet->pts;
    if (t->pending_count <= t->reordering)
        return (t->pending_count - 1 - t->reordering) * packet->duration;
    int64_t *earliest = t->pending;
    for (int i = 1; i < t->pending_count; i++)
        if (t->pending[i] < *earliest)
            earliest = &t->pending[i];
    const int64_t dts = *earliest;
    *earliest = t->pending[--t->pending_count];
    return dts;
}

void vf_set_decoding_time(vf_decoding_times *times, AVPacket *packet)
{
    const int64_t least = times->started ? times->last + 1 : INT64_MIN;
    const int64_t dts = next_time(times, packet);
    times->started = true;
    packet->dts = times->last = FFMAX(dts, least);
    packet->pts = FFMAX(packet->pts, packet->dts);
}
