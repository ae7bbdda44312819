#include "io/input/video/parallel_decoder.h"

#include <stdlib.h>

void vf_parallel_open(vf_parallel_decoder *parallel, vf_demuxer *demuxer,
                      const vf_decoding_strategy *strategy, vf_decoder_options options)
{
    *parallel = (vf_parallel_decoder){ .state = VF_PARALLEL_WAITING,
                                       .demuxer = demuxer,
                                       .strategy = strategy,
                                       .options = options,
                                       .finder = vf_segment_finder_open(demuxer) };
}

/* Does not wait for them, since NVDEC is slow to close. */
static void stop_workers(vf_parallel_decoder *parallel)
{
    for (int i = 0; i < parallel->count; i++)
        vf_worker_stop(parallel->workers[i]);
}

static void close_workers(vf_parallel_decoder *parallel)
{
    stop_workers(parallel);
    while (parallel->count)
        vf_worker_close(parallel->workers[--parallel->count]);
    free(parallel->segments);
    parallel->segments = NULL;
}

void vf_parallel_close(vf_parallel_decoder *parallel)
{
    close_workers(parallel);
    vf_segment_finder_close(&parallel->finder);
    av_packet_free(&parallel->first_key_packet);
    *parallel = (vf_parallel_decoder){ 0 };
}

static bool start_workers(vf_parallel_decoder *parallel, vf_frame_format format)
{
    const vf_worker_plan plan = parallel->plan;
    const int wanted = plan.nvdec + plan.software;
    vf_worker_options options = { parallel->demuxer->stream->codecpar, parallel->options,
                                  parallel->first_key_packet, plan.max_frames, format };
    options.decoder.threads = plan.threads;
    options.decoder.hwaccel =
        (vf_hwaccel){ .surfaces = parallel->strategy->surfaces, .size = format.size };
    for (; parallel->count < wanted; parallel->count++) {
        options.decoder.nvdec = parallel->count < plan.nvdec;
        parallel->workers[parallel->count] = vf_worker_start(&options);
        if (!parallel->workers[parallel->count])
            return false;
    }
    parallel->segments = calloc(2 * (size_t)wanted, sizeof *parallel->segments);
    return parallel->segments;
}

/* The first segment shows how much memory a worker needs. */
static void plan_and_start_workers(vf_parallel_decoder *parallel, vf_frame_format format)
{
    vf_segment first;
    vf_segment_find(&parallel->finder, parallel->demuxer, VF_MAX_SEGMENT_FRAMES, &first);
    if (!first.frames)
        return;
    parallel->plan = vf_strategy_plan_workers(parallel->strategy, first.frames, format.bytes,
                                              !parallel->nvdec_failed);
    parallel->state = VF_PARALLEL_STARTING;
    if (parallel->plan.nvdec + parallel->plan.software < 2 || !start_workers(parallel, format))
        vf_parallel_close(parallel);
}

/* NVDEC takes long to start, and the serial decoder carries on meanwhile. */
static bool is_ready(vf_parallel_decoder *parallel)
{
    bool ready = true;
    for (int i = 0; i < parallel->plan.nvdec; i++) {
        const vf_worker_state state = vf_worker_state_of(parallel->workers[i]);
        parallel->nvdec_failed |= state == VF_WORKER_FAILED;
        ready &= state == VF_WORKER_READY;
    }
    if (parallel->nvdec_failed && parallel->plan.nvdec) {
        close_workers(parallel);
        parallel->state = VF_PARALLEL_WAITING;
    }
    return ready;
}

static vf_segment *segment_at(const vf_parallel_decoder *parallel, int64_t index)
{
    return &parallel->segments[index % (2 * parallel->count)];
}

/* A segment that is far longer than a worker's memory would leave all the others waiting. */
static bool assign_segment(vf_parallel_decoder *parallel)
{
    vf_segment *segment = segment_at(parallel, parallel->assigned);
    vf_segment_find(&parallel->finder, parallel->demuxer, 6 * parallel->plan.max_frames, segment);
    if (!segment->frames)
        return false;
    parallel->finder.latest = segment->timestamps[segment->frames - 1];
    vf_worker *worker = parallel->workers[parallel->assigned++ % parallel->count];
    for (int i = 0; i < segment->frames; i++)
        vf_worker_send(worker, vf_demuxer_take(parallel->demuxer));
    return true;
}

/* Assigns segments until each worker has two. The last segment may be too short to push frames out,
 * so the end of the stream is sent with it. */
static void assign_ahead(vf_parallel_decoder *parallel)
{
    while (!parallel->all_assigned &&
           parallel->assigned < parallel->segment + 2 * parallel->count) {
        parallel->all_assigned =
            !assign_segment(parallel) || !vf_demuxer_peek(parallel->demuxer, 0);
        for (int i = 0; parallel->all_assigned && i < parallel->count; i++)
            vf_worker_send(parallel->workers[i], NULL);
    }
}

static bool is_at_idr(vf_parallel_decoder *parallel)
{
    const AVPacket *packet = vf_demuxer_peek(parallel->demuxer, 0);
    if (!packet || (!parallel->first_key_packet && !(packet->flags & AV_PKT_FLAG_KEY)))
        return false;
    if (parallel->first_key_packet)
        return vf_segment_finder_pass(&parallel->finder, packet);
    vf_bitstream_inspect(&parallel->finder.bitstream, packet);
    parallel->first_key_packet = av_packet_clone(packet);
    if (!parallel->first_key_packet)
        vf_parallel_close(parallel);
    return false;
}

bool vf_parallel_takes_over(vf_parallel_decoder *parallel, const vf_frame_format *format)
{
    if (parallel->state == VF_PARALLEL_OFF || !is_at_idr(parallel) || !format)
        return false;
    if (parallel->state == VF_PARALLEL_WAITING)
        plan_and_start_workers(parallel, *format);
    if (parallel->state != VF_PARALLEL_STARTING || !is_ready(parallel) || !assign_segment(parallel))
        return false;
    parallel->state = VF_PARALLEL_RUNNING;
    assign_ahead(parallel);
    return true;
}

static vf_parallel_outcome take_frame(vf_parallel_decoder *parallel, AVFrame *frame,
                                      vf_decoder_output *output)
{
    if (parallel->frame == segment_at(parallel, parallel->segment)->frames) {
        parallel->frame = 0;
        parallel->segment++;
        assign_ahead(parallel);
    }
    if (parallel->segment == parallel->assigned)
        return VF_PARALLEL_DONE;
    const int64_t expected = segment_at(parallel, parallel->segment)->timestamps[parallel->frame++];
    return vf_worker_receive(parallel->workers[parallel->segment % parallel->count], frame,
                             output) &&
                   frame->pts == expected && frame->best_effort_timestamp == expected
               ? VF_PARALLEL_FRAME
               : VF_PARALLEL_FAILED;
}

vf_parallel_outcome vf_parallel_next(vf_parallel_decoder *parallel, AVFrame *frame,
                                     vf_decoder_output *output)
{
    const vf_parallel_outcome outcome = take_frame(parallel, frame, output);
    if (outcome != VF_PARALLEL_FRAME) {
        stop_workers(parallel);
        parallel->state = VF_PARALLEL_OFF;
    }
    return outcome;
}
