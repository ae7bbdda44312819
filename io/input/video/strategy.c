#include "io/input/video/strategy.h"

#include <libavutil/pixdesc.h>
#include <math.h>

#include "io/ffmpeg/bitstream.h"
#include "io/ffmpeg/extent.h"
#include "io/ffmpeg/hwaccel.h"
#include "io/input/common/selection.h"

/* One of NVDEC's engines decodes as fast as so many CPUs. */
enum { CPUS_PER_ENGINE = 4, MAX_THREADS = 7 };
enum { MIN_FRAMES_IN_PARALLEL = 200 };
/* NVDEC is slow to start, and has an overhead for each frame that small frames do not repay. */
static const double MIN_NVDEC_PIXELS = 1e9, MIN_NVDEC_AREA = 5e5;
/* What a decoder needs for itself, in frames. */
enum { NVDEC_FRAMES = 48, SOFTWARE_FRAMES = 12, SPARE_FRAMES = 4 };

/* These are decoded to the same samples by any decoder, and their headers show the IDR boundaries.
 */
static bool is_exact(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9 ||
           codec == AV_CODEC_ID_AV1;
}

/* Where NVDEC cannot go on with these, software takes over at a key frame, so nothing is read
 * again. VP9 may change its size at any frame, and NVDEC's AV1 decoder has no software to fall back
 * on. */
static bool falls_back_without_rereading(enum AVCodecID codec)
{
    return codec != AV_CODEC_ID_VP9 && codec != AV_CODEC_ID_AV1;
}

/* From the first selected frame to the last, or 0 if that is unknown. */
static double frames_to_decode(const vf_selection *selection, const vf_demuxer *demuxer)
{
    const double fps = vf_nominal_fps(demuxer, (AVRational){ 0, 1 });
    const vf_extent extent = vf_expected_extent(demuxer, fps, 0);
    const vf_selector selector = vf_selector_for(selection, fps);
    return (double)vf_selector_estimate(&selector, extent.frames, extent.seconds) * fps /
           vf_selector_fps(&selector);
}

/* The first packet stands for all. Should a later one differ, software takes over there. */
static bool nvdec_can_check(vf_demuxer *demuxer)
{
    const AVCodecParameters *coded = demuxer->stream->codecpar;
    const AVPacket *packet = vf_demuxer_peek(demuxer, 0);
    vf_bitstream bitstream = vf_bitstream_open(coded);
    const bool can =
        packet && vf_nvdec_can_check(coded->codec_id, vf_bitstream_inspect(&bitstream, packet));
    vf_bitstream_close(&bitstream);
    return can;
}

/* Most formats take 12 bits a pixel or more. A codec with references holds several frames. */
static size_t min_bytes(const AVCodecParameters *coded, vf_size size)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(coded->format);
    const AVCodecDescriptor *codec = avcodec_descriptor_get(coded->codec_id);
    const size_t bits = pixels ? (size_t)av_get_padded_bits_per_pixel(pixels) : 12;
    const size_t frames = codec && codec->props & AV_CODEC_PROP_INTRA_ONLY ? 2 : 6;
    return frames * vf_area(size) * bits / 8;
}

vf_decoding_needs vf_video_needs(const vf_input_request *request, vf_demuxer *demuxer)
{
    const AVCodecParameters *coded = demuxer->stream->codecpar;
    const vf_size size = { coded->width, coded->height };
    vf_decoding_needs needs = { .size = size, .min_bytes = min_bytes(coded, size) };
    if (request->as_opencv) /* swscale converts its frames, so they must stay on the host */
        return needs;

    const double area = (double)vf_area(size);
    const bool is_file = demuxer->bytes.seekable && !demuxer->bytes.live;
    const double frames = is_file && is_exact(coded->codec_id) && area > 0
                              ? frames_to_decode(&request->selection, demuxer)
                              : 0;
    const bool can_nvdec =
        vf_nvdec_decoder(coded) && (is_file || falls_back_without_rereading(coded->codec_id));
    const bool pays = area >= MIN_NVDEC_AREA && frames * area >= MIN_NVDEC_PIXELS;
    const bool forced = request->decoder == VF_DECODER_NVDEC;
    needs.wants_nvdec =
        can_nvdec &&
        (forced || (request->decoder == VF_DECODER_AUTO && pays && nvdec_can_check(demuxer)));
    needs.can_split = frames >= MIN_FRAMES_IN_PARALLEL;
    return needs;
}

vf_decoding_strategy vf_strategy_choose(const vf_input_request *request, vf_decoding_needs needs)
{
    const bool forced = request->decoder == VF_DECODER_NVDEC;
    const vf_decoder_budget budget = vf_uses_decoder_budget(needs, request->threads)
                                         ? request->budget
                                         : (vf_decoder_budget){ 0 };
    vf_decoding_strategy strategy = { .cpus = request->threads,
                                      .surfaces = budget.gpu
                                                      ? budget.gpu->ops->open_surfaces(budget.gpu)
                                                      : NULL,
                                      .spare_bytes = budget.bytes };
    strategy.engines = needs.wants_nvdec && strategy.surfaces ? strategy.surfaces->engines : 0;
    strategy.nvdec_only =
        strategy.engines && (forced || strategy.engines * CPUS_PER_ENGINE > strategy.cpus);
    strategy.serial_nvdec = strategy.engines && (forced || strategy.cpus <= CPUS_PER_ENGINE);
    strategy.is_parallel = needs.can_split && strategy.spare_bytes;
    return strategy;
}

void vf_strategy_close(vf_decoding_strategy *strategy)
{
    if (strategy->surfaces)
        strategy->surfaces->close(strategy->surfaces);
    *strategy = (vf_decoding_strategy){ 0 };
}

vf_worker_plan vf_strategy_plan_workers(const vf_decoding_strategy *strategy, int segment_frames,
                                        int frame_bytes, bool nvdec_works)
{
    size_t bytes = strategy->spare_bytes;
    if (strategy->surfaces)
        bytes = FFMIN(bytes, strategy->surfaces->room(strategy->surfaces) / 4 * 3);
    const int frames = (int)FFMIN(bytes / (size_t)frame_bytes, INT_MAX);

    /* What a worker cannot hold of its segment, it decodes while all the others wait. */
    const int least = segment_frames + SPARE_FRAMES;
    vf_worker_plan plan = { .nvdec = nvdec_works
                                         ? FFMIN(strategy->engines, frames / (least + NVDEC_FRAMES))
                                         : 0 };
    if (!strategy->nvdec_only || !nvdec_works) {
        /* Workers take turns, so they should be equally fast. */
        const int wanted = strategy->cpus / (plan.nvdec ? CPUS_PER_ENGINE : 2);
        const int affordable =
            (frames - plan.nvdec * (least + NVDEC_FRAMES)) / (least + SOFTWARE_FRAMES);
        plan.software = FFMIN3(wanted, affordable, VF_MAX_WORKERS - plan.nvdec);
    }
    const int workers = FFMAX(plan.nvdec + plan.software, 1);
    const int own = plan.nvdec * NVDEC_FRAMES + plan.software * SOFTWARE_FRAMES;
    /* A decoder's threads wait for each other much of the time. */
    plan.threads = FFMIN(2 * strategy->cpus / FFMAX(plan.software, 1), MAX_THREADS);
    plan.max_frames = av_clip((frames - own) / workers, least, least * 5 / 4);
    return plan;
}
