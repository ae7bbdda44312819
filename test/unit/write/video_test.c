#include "io/formats/video.h"

#include <fcntl.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <malloc.h>
#include <sched.h>

#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

enum { MOST_FRAMES = 40 };

/* Red on the left and blue on the right, with noise on top if wanted. */
typedef struct {
    const char *name, *encoder;
    vf_size size;
    int count;
    const double *times; /* tenths of a second if NULL */
    int noise;
    int drift; /* pixels by which the noise moves right in each frame; 0 draws it anew */
} footage;

typedef struct {
    AVFrame *frames[MOST_FRAMES];
    double times[MOST_FRAMES], duration;
    int count;
} playback;

/* Each container with the default encoder, and with the one that every FFmpeg has. */
enum { VARIANTS = 4 };
static footage variant(int index)
{
    return (footage){
        index % 2 ? "a.MKV" : "a.mp4", index / 2 ? "mpeg4" : NULL, { 64, 48 }, .count = 5
    };
}

static vf_status record_to(vf_file *file, footage f, vf_error *err)
{
    vf_video *video;
    vf_status status =
        f.encoder ? vf_video_open_with(f.encoder, &video, file, f.name,
                                       (vf_video_format){ f.size, 10, 1 }, err)
                  : vf_video_open(&video, file, f.name, (vf_video_format){ f.size, 10, 1 }, err);
    uint8_t *rgb = keep(malloc(3 * vf_area(f.size)));
    test_random random = { 1 };
    for (int i = 0; i < f.count && status == VF_OK; i++) {
        for (int j = 0; j < 3 * (int)vf_area(f.size); j++) {
            if (f.drift)
                random = (test_random){ (uint64_t)(j / 3 + (f.count - i) * f.drift) / 4 };
            const int lit = j / 3 % f.size.width <= f.size.width / 2 ? 0 : 2;
            rgb[j] = (uint8_t)((j % 3 == lit ? 255 : 0) ^ test_between(&random, 0, f.noise));
        }
        vf_video_frame *frame = vf_video_frame_from_rgb(rgb, f.size);
        ck_assert_ptr_nonnull(frame);
        status = vf_video_write(video, frame, f.times ? f.times[i] : i / 10.0, err);
        vf_video_frame_free(frame);
    }
    if (status == VF_OK)
        status = vf_video_finish(video, err);
    vf_video_close(video);
    vf_file_close(file);
    return status;
}

static void record(footage f)
{
    vf_file file = { .fd = open(f.name, O_WRONLY | O_CREAT | O_TRUNC, 0666) };
    vf_error err;
    ck_assert_msg(record_to(&file, f, &err) == VF_OK, "%s", err.message);
}

static playback play(const char *name)
{
    AVFormatContext *demuxer = NULL;
    ck_assert_int_ge(avformat_open_input(&demuxer, name, NULL, NULL), 0);
    ck_assert_int_ge(avformat_find_stream_info(demuxer, NULL), 0);
    ck_assert_ptr_nonnull(strstr(demuxer->iformat->name, strstr(name, "mp4") ? "mp4" : "matroska"));
    const AVStream *stream = demuxer->streams[0];
    AVCodecContext *codec = avcodec_alloc_context3(NULL);
    ck_assert_int_ge(avcodec_parameters_to_context(codec, stream->codecpar), 0);
    ck_assert_int_ge(avcodec_open2(codec, avcodec_find_decoder(codec->codec_id), NULL), 0);
    playback p = { .duration = (double)demuxer->duration / AV_TIME_BASE };
    AVPacket *packet = av_packet_alloc();
    for (; av_read_frame(demuxer, packet) >= 0; p.count++) {
        ck_assert_int_lt(p.count, MOST_FRAMES);
        p.frames[p.count] = av_frame_alloc();
        ck_assert_int_ge(avcodec_send_packet(codec, packet), 0);
        ck_assert_int_ge(avcodec_receive_frame(codec, p.frames[p.count]), 0);
        p.times[p.count] = (double)packet->pts * av_q2d(stream->time_base);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    avcodec_free_context(&codec);
    avformat_close_input(&demuxer);
    return p;
}

static void stop(playback *p)
{
    for (int i = 0; i < p->count; i++)
        av_frame_free(&p->frames[i]);
}

static void assert_yuv(const AVFrame *frame, int x, int y, const int want[3])
{
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(frame->data[c][(y >> !!c) * frame->linesize[c] + (x >> !!c)],
                                want[c], 5);
}

START_TEST(pictures_keep_their_colours_at_any_size)
{
    static const vf_size sizes[] = { { 64, 48 }, { 65, 33 }, { 1, 1 } };
    static const int red[] = { 81, 90, 240 }, blue[] = { 41, 240, 110 };
    footage f = variant(_i % VARIANTS);
    f.size = sizes[_i / VARIANTS];
    record(f);
    playback p = play(f.name);
    ck_assert_int_eq(p.count, f.count);
    ck_assert_double_eq_tol(p.duration, f.count / 10.0, 1e-3);
    const AVFrame *last = p.frames[p.count - 1];
    ck_assert_int_eq(last->format, AV_PIX_FMT_YUV420P);
    ck_assert_int_eq(last->width, (f.size.width + 1) & ~1);
    ck_assert_int_eq(last->height, (f.size.height + 1) & ~1);
    ck_assert_int_eq(last->colorspace, AVCOL_SPC_SMPTE170M);
    assert_yuv(last, 0, 0, red);
    assert_yuv(last, last->width - 1, last->height - 1, f.size.width > 1 ? blue : red);
    stop(&p);
}
END_TEST

START_TEST(frames_keep_their_times)
{
    static const double given[] = { 7, 7.04, 7.5, 7.5, 7.5, 7.2, 8, 1e5, 1e5 + 1 };
    static const double shown[] = { 0, 0.04, 0.5, 0.5, 0.5, 0.5, 1, 3601, 3602 };
    footage f = variant(_i);
    f.times = given;
    f.count = COUNT(given);
    record(f);
    playback p = play(f.name);
    ck_assert_int_eq(p.count, f.count);
    for (int i = 0; i < p.count; i++) {
        ck_assert_double_eq_tol(p.times[i], shown[i], 0.004);
        ck_assert(i == 0 || p.times[i] > p.times[i - 1]);
    }
    stop(&p);
}
END_TEST

START_TEST(one_cpu_gives_the_same_bytes)
{
    footage f = variant(_i);
    f.size = (vf_size){ 96, 160 };
    f.count = 20;
    f.noise = 63;
    record(f);
    const bytes first = read_file(f.name);
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    ck_assert(sched_getaffinity(0, sizeof all, &all) == 0 &&
              sched_setaffinity(0, sizeof one, &one) == 0);
    record(f);
    ck_assert(sched_setaffinity(0, sizeof all, &all) == 0);
    ck_assert(same_bytes(first, read_file(f.name)));
}
END_TEST

/* The width is no multiple of the eight macroblocks that a vector holds. */
START_TEST(what_fresh_memory_holds_changes_no_byte)
{
    footage f = variant(_i);
    f.size = (vf_size){ 176, 144 };
    f.count = 20;
    f.noise = 127;
    f.drift = 4;
    record(f);
    const bytes first = read_file(f.name);
    for (int fill = 1; fill < 256; fill = 4 * fill + 3) {
        mallopt(M_PERTURB, fill);
        record(f);
        mallopt(M_PERTURB, 0);
        ck_assert(same_bytes(first, read_file(f.name)));
    }
}
END_TEST

START_TEST(a_full_disk_is_reported)
{
    const footage f = variant(_i);
    vf_file file = { .fd = open("/dev/full", O_WRONLY) };
    vf_error err;
    ck_assert_int_eq(record_to(&file, f, &err), VF_ERR_OUTPUT);
    ck_assert_str_eq(err.message, text_of("%s: No space left on device", f.name));
    ck_assert(err.ends_batch);
}
END_TEST

START_TEST(frames_too_wide_for_the_encoder_are_refused)
{
    const footage f = { "a.mp4", "mpeg4", { 9000, 2 }, .count = 1 };
    vf_file file = { .fd = -1 };
    vf_error err;
    ck_assert_int_eq(record_to(&file, f, &err), VF_ERR_OUTPUT);
    ck_assert_ptr_nonnull(strstr(err.message, "a.mp4: cannot encode 9000x2 frames with mpeg4"));
}
END_TEST

START_TEST(only_the_last_ending_makes_a_video)
{
    ck_assert(vf_is_video_name("a.b/c.Mp4") && vf_is_video_name("c.mkv"));
    ck_assert(!vf_is_video_name("c.mp4/") && !vf_is_video_name("mp4") &&
              !vf_is_video_name("c.avi"));
}
END_TEST

TEST_CASE(video_writer)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, pictures_keep_their_colours_at_any_size, 0, 3 * VARIANTS);
    tcase_add_loop_test(tests, frames_keep_their_times, 0, VARIANTS);
    tcase_add_loop_test(tests, one_cpu_gives_the_same_bytes, 0, VARIANTS);
    tcase_add_loop_test(tests, what_fresh_memory_holds_changes_no_byte, 0, VARIANTS);
    tcase_add_loop_test(tests, a_full_disk_is_reported, 0, 2);
    tcase_add_test(tests, frames_too_wide_for_the_encoder_are_refused);
    tcase_add_test(tests, only_the_last_ending_makes_a_video);
}
