#include "io/input/video/strategy.h"

#include <math.h>

#include "io/ffmpeg/bitstream.h"
#include "io/ffmpeg/extent.h"
#include "io/ffmpeg/hwaccel.h"
#include "io/input/common/selection.h"

/* One of NVDEC's engines decodes as fast as so many CPUs. Fewer than that are kept busy by one
 * decoder's own threads. */
enum { CPUS_PER_ENGINE = 4, MOST_THREADS = 7 };
enum { FRAMES_WORTH_A_RELAY = 200 };
/* NVDEC takes long to start, and has a price for each frame that small ones do not repay. */
static const double PIXELS_WORTH_NVDEC = 1e9, AREA_WORTH_NVDEC = 5e5;
/* What a decoder needs for itself, in frames. */
enum { NVDEC_FRAMES = 48, SOFTWARE_FRAMES = 12, SPARE_FRAMES = 4 };

/* These are decoded to the same samples by any decoder, and have cuts that can be told. */
static bool is_exact(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9 ||
           codec == AV_CODEC_ID_AV1;
}

/* Where NVDEC cannot go on with these, software takes over at a key frame, so nothing is read
 * again. VP9 may change its size at any frame, and NVDEC's AV1 decoder has no software to fall back
 * on. */
static bool falls_back_in_passing(enum AVCodecID codec)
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

static void borrow(vf_decoding_strategy *means, const vf_input_request *request, vf_size size)
{
    const vf_decoder_budget loan = request->borrow(request->lender, size);
    means->spare_bytes = loan.bytes;
    if (loan.gpu)
        means->surfaces = loan.gpu->ops->open_surfaces(loan.gpu);
}

vf_decoding_strategy vf_strategy_choose(const vf_input_request *request, vf_demuxer *demuxer)
{
    const AVCodecParameters *coded = demuxer->stream->codecpar;
    const vf_size size = { coded->width, coded->height };
    const double area = (double)vf_area(size);
    const bool is_file = demuxer->bytes.seekable && !demuxer->bytes.live;
    const double frames = is_file && is_exact(coded->codec_id) && area > 0
                              ? frames_to_decode(&request->selection, demuxer)
                              : 0;
    const bool can_nvdec =
        vf_nvdec_decoder(coded) && (is_file || falls_back_in_passing(coded->codec_id));
    const bool pays = area >= AREA_WORTH_NVDEC && frames * area >= PIXELS_WORTH_NVDEC;
    const bool forced = request->decoder == VF_DECODER_NVDEC;
    const bool nvdec =
        can_nvdec &&
        (forced || (request->decoder == VF_DECODER_AUTO && pays && nvdec_can_check(demuxer)));

    vf_decoding_strategy means = { .cpus = vf_decoding_cpus(request, size) };
    const bool relays = frames >= FRAMES_WORTH_A_RELAY && (nvdec || means.cpus >= CPUS_PER_ENGINE);
    if (request->borrow && (nvdec || relays))
        borrow(&means, request, size);
    means.engines = nvdec && means.surfaces ? means.surfaces->engines : 0;
    means.nvdec_only = means.engines && (forced || means.engines * CPUS_PER_ENGINE > means.cpus);
    means.serial_nvdec = means.engines && (forced || means.cpus <= CPUS_PER_ENGINE);
    means.relays = relays && means.spare_bytes;
    return means;
}

void vf_strategy_close(vf_decoding_strategy *means)
{
    if (means->surfaces)
        means->surfaces->close(means->surfaces);
    *means = (vf_decoding_strategy){ 0 };
}

vf_worker_plan vf_strategy_plan_workers(const vf_decoding_strategy *means, int leg_frames,
                                        int frame_bytes, bool nvdec_works)
{
    size_t bytes = means->spare_bytes;
    if (means->surfaces)
        bytes = FFMIN(bytes, means->surfaces->room(means->surfaces) / 4 * 3);
    const int frames = (int)FFMIN(bytes / (size_t)frame_bytes, INT_MAX);

    /* What a runner cannot hold of its leg, it decodes while all the others wait. */
    const int least = leg_frames + SPARE_FRAMES;
    vf_worker_plan team = { .nvdec = nvdec_works
                                         ? FFMIN(means->engines, frames / (least + NVDEC_FRAMES))
                                         : 0 };
    if (!means->nvdec_only || !nvdec_works) {
        /* Runners take turns, so they should be equally fast. */
        const int wanted = means->cpus / (team.nvdec ? CPUS_PER_ENGINE : 2);
        const int affordable =
            (frames - team.nvdec * (least + NVDEC_FRAMES)) / (least + SOFTWARE_FRAMES);
        team.software = FFMIN3(wanted, affordable, VF_MAX_WORKERS - team.nvdec);
    }
    const int runners = FFMAX(team.nvdec + team.software, 1);
    const int own = team.nvdec * NVDEC_FRAMES + team.software * SOFTWARE_FRAMES;
    /* A decoder's threads wait for each other much of the time. */
    team.threads = FFMIN(2 * means->cpus / FFMAX(team.software, 1), MOST_THREADS);
    team.most_frames = av_clip((frames - own) / runners, least, least * 5 / 4);
    return team;
}
