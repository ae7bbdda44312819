#include "io/input/common/selection.h"
#include "io/input/video/stream_decoder.h"
#include "test/support/random.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

enum { FRAMES = 60 };

#define CLOSED_GOP "g=8,bf=2,x264-params=b-adapt=0:scenecut=0"
#define OPEN_GOP "g=8,bf=2,x264-params=b-adapt=0:scenecut=0:open-gop=1"

static const struct {
    clip clip;
    bool skips; /* else it must all be decoded */
} KINDS[] = {
    { { .name = "closed.mp4", .encoder = "libx264", .options = CLOSED_GOP }, true },
    { { .name = "threads.mp4", .encoder = "libx264", .options = OPEN_GOP, .scale = 5 }, true },
    { { .name = "open.mkv", .encoder = "libx264", .options = OPEN_GOP, .fps = 30 }, true },
    { { .name = "edited.mp4", .encoder = "libx264", .options = OPEN_GOP, .first = -11 }, true },
    { { .name = "late.mkv", .encoder = "libx264", .options = OPEN_GOP, .first = 900, .dropped = 3 },
      true },
    { { .name = "plain.avi", .encoder = "libx264", .options = "g=8,bf=0" }, true },
    { { .name = "open.mp4", .encoder = "mpeg4", .options = "g=9,bf=2" }, true },
    { { .name = "open.ts", .encoder = "mpeg2video", .options = "g=9,bf=2" }, true },
    { { .name = "spark.flv", .encoder = "flv", .options = "g=7" }, true },
    { { .name = "div3.avi", .encoder = "msmpeg4", .options = "g=7" }, true },
    { { .name = "intra.avi", .encoder = "mjpeg" }, true },
    { { .name = "lossless.mkv", .encoder = "ffv1", .options = "g=7" }, true },
    { { .name = "refresh.mp4", .encoder = "libx264", .options = "g=8,intra-refresh=1" }, false },
    { { .name = "reordered.avi", .encoder = "libx264", .options = CLOSED_GOP }, false },
    { { .name = "bare.h264", .encoder = "libx264", .options = CLOSED_GOP }, false },
};

static const char *make_kind(int index)
{
    clip c = KINDS[index].clip;
    c.frames = FRAMES;
    make_clip(c);
    return c.name;
}

static vf_selection random_selection(test_random *random, double input_fps)
{
    vf_selection s = { .input_fps = input_fps, .every = 1 };
    s.start = test_between(random, 0, 130) * 0.02;
    if (test_between(random, 0, 1))
        s.end = s.start + test_uniform(random, 0.01, 1);
    if (test_between(random, 0, 1))
        s.every = test_between(random, 1, 4);
    else if (test_between(random, 0, 1))
        s.fps = test_uniform(random, 2, 40);
    s.frames = test_between(random, 0, 12);
    return s;
}

static void assert_equals_filtering(const char *name, const reading *whole, vf_selection selection)
{
    const reading *part =
        read_request((vf_input_request){ .names = &name, .selection = selection, .threads = 3 });
    vf_selector selector = vf_selector_for(&selection, whole->source.fps);
    int count = 0;
    for (const seen_frame *want = whole->frames; want < whole->frames + whole->count; want++) {
        if (!vf_selector_takes(&selector, want->time))
            continue;
        const seen_frame *got = &part->frames[count++];
        if (got->number != want->number || got->time != want->time ||
            got->checksum != want->checksum)
            ck_abort_msg("%s from %g s: frame %d at %g s is not frame %d at %g s", name,
                         selection.start, (int)got->number, got->time, (int)want->number,
                         want->time);
    }
    ck_assert_int_eq(part->count, count);
    if (!count)
        assert_refused(part, "no frame is selected");
    ck_assert(!part->damage || whole->damage);
}

START_TEST(any_selection_equals_filtering_a_full_decode)
{
    const char *name = make_kind(_i);
    test_random random = { (uint64_t)_i };
    for (int input_fps = 0; input_fps <= 20; input_fps += 20) {
        const reading *whole = read_selected(name, (vf_selection){ .input_fps = input_fps });
        ck_assert_int_ge(whole->count, FRAMES - 11);
        ck_assert_ptr_null(whole->damage);
        for (int probe = 0; probe < 12; probe++)
            assert_equals_filtering(name, whole, random_selection(&random, input_fps));
    }
}
END_TEST

static bool is_before_40(void *context, vf_frame_position frame)
{
    (void)context;
    return frame.number < 40;
}

START_TEST(what_is_skipped_is_not_decoded)
{
    const vf_stop stop = { 0 };
    vf_stream_decoder stream = { 0 };
    vf_frame_info info;
    vf_error err;
    AVFrame *frame = av_frame_alloc();
    const vf_stream_decoder_options options = { make_kind(_i), &(vf_input_request){ .threads = 1 },
                                                &stop, .will_skip = true };
    ck_assert_int_eq(vf_stream_decoder_open(&stream, options, &err), VF_OK);
    ck_assert_int_eq(vf_stream_decoder_start(&stream, (vf_decoding_strategy){ .cpus = 1 }, &err),
                     VF_OK);
    ck_assert_int_eq(vf_stream_decoder_next(&stream, frame, &info, &err), VF_OK);

    const int64_t sent = stream.decoder.sent;
    const vf_skip_goal goal = { frame->best_effort_timestamp, is_before_40, NULL };
    ck_assert_int_eq(vf_stream_decoder_skip(&stream, &goal, frame, &info, &err), VF_OK);
    ck_assert_int_gt(info.number, KINDS[_i].skips ? 31 : 0);
    ck_assert_int_le(info.number, KINDS[_i].skips ? 40 : 1);
    ck_assert_int_lt(stream.decoder.sent - sent, 8);
    av_frame_free(&frame);
    vf_stream_decoder_close(&stream);
}
END_TEST

START_TEST(a_frame_that_the_decoder_rejects_is_not_counted)
{
    make_clip(
        (clip){ .name = "a.mp4", .encoder = "libx264", .options = "g=8,bf=0", .frames = FRAMES });
    const byte_range packet = packet_range("a.mp4", 20);
    const bytes file = read_file("a.mp4");
    memset(file.data + packet.at, 0, packet.size);
    write_bytes("a.mp4", file.data, file.size);

    const reading *whole = read_whole("a.mp4");
    ck_assert_int_eq(whole->count, FRAMES - 1);
    assert_equals_filtering("a.mp4", whole, (vf_selection){ .start = 2, .every = 1 });
}
END_TEST

#define PACKET(text) (text), sizeof(text) - 1

static const struct {
    enum AVCodecID codec;
    const char *data;
    int size;
    unsigned yield;
} PACKETS[] = {
    { AV_CODEC_ID_VP8, PACKET("\x11xx"), VF_YIELDS_ONE_FRAME },
    { AV_CODEC_ID_VP8, PACKET("\x01xx"), VF_YIELDS_NOTHING },
    { AV_CODEC_ID_VP9, PACKET("\x86xx"), VF_YIELDS_ONE_FRAME },
    { AV_CODEC_ID_VP9, PACKET("\x84xx"), VF_YIELDS_NOTHING },
    { AV_CODEC_ID_VP9, PACKET("\x84x\x86x\xc1\2\2\xc1"), VF_YIELDS_ONE_FRAME }, /* a superframe */
    { AV_CODEC_ID_MPEG4, PACKET("\0\0\1\xb6picture"), VF_YIELDS_ONE_FRAME },
    { AV_CODEC_ID_MPEG4, PACKET("\0\0\1\xb6picture\0\0\1\xb6packed"), VF_YIELDS_UNKNOWN },
    { AV_CODEC_ID_MPEG4, PACKET("\0\0\1\xb6no"), VF_YIELDS_UNKNOWN },
    { AV_CODEC_ID_HEVC, PACKET("\0\0\1\x02\1\x80x"), VF_YIELDS_ONE_FRAME },
    { AV_CODEC_ID_HEVC, PACKET("\0\0\1\x02\1\x80x\0\0\1\x48\1"), VF_YIELDS_UNKNOWN }, /* a splice */
    { AV_CODEC_ID_THEORA, PACKET("any"), VF_YIELDS_UNKNOWN },
};

START_TEST(hidden_and_packed_frames_are_recognised)
{
    AVCodecParameters *parameters = avcodec_parameters_alloc();
    parameters->codec_id = PACKETS[_i].codec;
    AVPacket *packet = av_packet_alloc();
    ck_assert_int_ge(av_new_packet(packet, PACKETS[_i].size), 0);
    memcpy(packet->data, PACKETS[_i].data, (size_t)packet->size);
    vf_bitstream bitstream = vf_bitstream_open(parameters);
    ck_assert_uint_eq(vf_bitstream_inspect(&bitstream, packet).yield, PACKETS[_i].yield);
    vf_bitstream_close(&bitstream);
    av_packet_free(&packet);
    avcodec_parameters_free(&parameters);
}
END_TEST

TEST_CASE(input_skip)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, any_selection_equals_filtering_a_full_decode, 0,
                        FF_ARRAY_ELEMS(KINDS));
    tcase_add_loop_test(tests, what_is_skipped_is_not_decoded, 0, FF_ARRAY_ELEMS(KINDS));
    tcase_add_test(tests, a_frame_that_the_decoder_rejects_is_not_counted);
    tcase_add_loop_test(tests, hidden_and_packed_frames_are_recognised, 0, FF_ARRAY_ELEMS(PACKETS));
}
