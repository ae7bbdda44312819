#include "io/input/video/thread_probe.h"

#include "core/clock.h"

enum { MAX_KEPT_BYTES = 32 << 20 };

/* No camera sends all the probe's packets in this time. */
static const double BRIEF_SECONDS = 0.05;

static void keep(vf_thread_probe *probe, const AVPacket *packet)
{
    AVPacket *copy = packet ? av_packet_clone(packet) : NULL;
    if (!copy) {
        vf_thread_probe_close(probe);
        return;
    }
    probe->packets[probe->count++] = copy;
    probe->bytes += copy->size;
}

AVPacket *vf_thread_probe_take(vf_thread_probe *probe, vf_demuxer *demuxer)
{
    if (!probe->running)
        return probe->replayed < probe->count ? probe->packets[probe->replayed++]
                                              : vf_demuxer_take(demuxer);
    const double start = vf_now();
    AVPacket *packet = vf_demuxer_take(demuxer);
    probe->waiting += vf_now() - start;
    keep(probe, packet);
    return packet;
}

bool vf_thread_probe_wants_threads(vf_thread_probe *probe)
{
    if (!probe->running ||
        (probe->count < VF_THREAD_PROBE_PACKETS && probe->bytes < MAX_KEPT_BYTES))
        return false;
    probe->running = false;
    const bool is_slower = probe->waiting < BRIEF_SECONDS || 2 * probe->waiting < probe->busy;
    if (!is_slower)
        vf_thread_probe_close(probe);
    return is_slower;
}

void vf_thread_probe_close(vf_thread_probe *probe)
{
    for (int i = probe->replayed; i < probe->count; i++)
        av_packet_free(&probe->packets[i]);
    *probe = (vf_thread_probe){ 0 };
}
