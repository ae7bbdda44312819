#include "io/input/video/survey.h"

#include <math.h>

#include "io/ffmpeg/decoder.h"
#include "io/ffmpeg/demuxer.h"
#include "io/ffmpeg/extent.h"

/* The last run is longer by the distance between FFV1's key frames, to reach the end. */
enum { PLACES = 16, USUAL_GOP = 12 };

typedef struct {
    const vf_stop *stop;
    vf_demuxer demuxer;
    vf_decoder decoder;
    AVFrame *frame;
} survey_state;

static vf_status add_run(survey_state *s, int frames, vf_range_survey *survey, vf_error *err)
{
    vf_decoder_output output = { 0 };
    while (frames && output.state != VF_DECODER_END && !vf_range_survey_is_full(survey)) {
        VF_TRY(vf_check_stop(s->stop, err));
        VF_TRY(vf_decoder_receive(&s->decoder, s->frame, &output, err));
        if (output.state == VF_DECODER_NEEDS_INPUT) {
            AVPacket *packet = vf_demuxer_take(&s->demuxer);
            vf_decoder_send(&s->decoder, packet, false);
            av_packet_free(&packet);
        } else if (output.state == VF_DECODER_FRAME) {
            frames--;
            if (!output.damaged)
                vf_range_survey_add(survey, s->frame);
            av_frame_unref(s->frame);
        }
    }
    const int failure = s->demuxer.end == AVERROR(ENOMEM) ? s->demuxer.end : s->demuxer.bytes.error;
    return failure ? vf_fail_av(err, failure, "cannot read") : VF_OK;
}

/* To the key frame before that time. Where seeking fails, reading goes on from where it is. */
static void seek_to(survey_state *s, double seconds)
{
    vf_demuxer *demuxer = &s->demuxer;
    while (av_fifo_can_read(demuxer->ahead))
        av_packet_free(&(AVPacket *){ vf_demuxer_take(demuxer) });
    demuxer->end = 0;
    const AVStream *stream = demuxer->stream;
    const int64_t start = stream->start_time == AV_NOPTS_VALUE ? 0 : stream->start_time;
    const double ticks = av_clipd(seconds / av_q2d(stream->time_base), 0, 0x1p62);
    av_seek_frame(demuxer->format, stream->index, av_sat_add64(start, (int64_t)ticks),
                  AVSEEK_FLAG_BACKWARD);
    vf_decoder_flush(&s->decoder);
}

static vf_status survey_file(survey_state *s, const char *name, vf_range_survey *survey,
                             vf_error *err)
{
    VF_TRY(vf_demuxer_open(&s->demuxer, name, s->stop, err));
    const AVCodecParameters *parameters = s->demuxer.stream->codecpar;
    const vf_decoder_options options = { .threads = 1,
                                         .time_base = s->demuxer.stream->time_base,
                                         .repeatable = true };
    VF_TRY(vf_decoder_open(&s->decoder, parameters, options, err));
    const int wanted =
        vf_range_survey_frames(vf_area((vf_size){ parameters->width, parameters->height }));
    const double fps = vf_nominal_fps(&s->demuxer, s->decoder.codec->framerate);
    const vf_extent extent = vf_expected_extent(&s->demuxer, fps, 0);
    const int places = extent.frames > wanted ? PLACES : 1, run = wanted / places;
    for (int place = 0; place < places && !vf_range_survey_is_full(survey); place++) {
        if (place)
            seek_to(s, extent.seconds * place / (PLACES - 1) - run / fps);
        VF_TRY(add_run(s, place == PLACES - 1 ? run + USUAL_GOP : run, survey, err));
    }
    return VF_OK;
}

vf_status vf_survey_video(const char *name, const vf_stop *stop, vf_range_survey *survey,
                          vf_error *err)
{
    survey_state s = { .stop = stop, .frame = av_frame_alloc() };
    const vf_status status = s.frame ? survey_file(&s, name, survey, err) : vf_fail_memory(err);
    av_frame_free(&s.frame);
    vf_decoder_close(&s.decoder);
    vf_demuxer_close(&s.demuxer);
    return status != VF_OK && err->damaged ? VF_OK : status; /* reading will tell of it */
}
