#include "io/input/video/thread_probe.h"

#include "core/clock.h"

enum { MAX_KEPT_BYTES = 32 << 20 };

/* No camera sends all the trial's packets in this time. */
static const double BRIEF_SECONDS = 0.05;

static void keep(vf_thread_probe *trial, const AVPacket *packet)
{
    AVPacket *copy = packet ? av_packet_clone(packet) : NULL;
    if (!copy) {
        vf_thread_probe_close(trial);
        return;
    }
    trial->packets[trial->count++] = copy;
    trial->bytes += copy->size;
}

AVPacket *vf_thread_probe_take(vf_thread_probe *trial, vf_demuxer *demuxer)
{
    if (!trial->running)
        return trial->replayed < trial->count ? trial->packets[trial->replayed++]
                                              : vf_demuxer_take(demuxer);
    const double start = vf_now();
    AVPacket *packet = vf_demuxer_take(demuxer);
    trial->waiting += vf_now() - start;
    keep(trial, packet);
    return packet;
}

bool vf_thread_probe_wants_threads(vf_thread_probe *trial)
{
    if (!trial->running ||
        (trial->count < VF_THREAD_PROBE_PACKETS && trial->bytes < MAX_KEPT_BYTES))
        return false;
    trial->running = false;
    const bool is_slower = trial->waiting < BRIEF_SECONDS || 2 * trial->waiting < trial->busy;
    if (!is_slower)
        vf_thread_probe_close(trial);
    return is_slower;
}

void vf_thread_probe_close(vf_thread_probe *trial)
{
    for (int i = trial->replayed; i < trial->count; i++)
        av_packet_free(&trial->packets[i]);
    *trial = (vf_thread_probe){ 0 };
}
