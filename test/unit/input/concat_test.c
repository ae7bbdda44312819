#include <fcntl.h>
#include <libavformat/avformat.h>
#include <math.h>
#include <unistd.h>

#include "io/clip/concat.h"
#include "io/input/clips.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

#define CLOSED_GOP "g=10,bf=2,sc_threshold=0"
#define OPEN_GOP "g=12,bf=3,b_strategy=0,sc_threshold=0,x264-params=open-gop=1"

static vf_status try_join(const char *const *paths, int count, const char *name, bool overlapping,
                          const atomic_int *interrupt, vf_error *err)
{
    vf_file file = { .fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666) };
    const char *extension = strrchr(name, '.') + 1;
    const vf_status status =
        overlapping ? vf_concat_overlapping(paths, (double[]){ 0, -1, 0.5, 0.5 }, count, extension,
                                            NULL, &file, name, interrupt, err)
                    : vf_concat(paths, count, extension, &file, name, interrupt, err);
    vf_file_close(&file);
    return status;
}

static const reading *join(const char *const *paths, int count, const char *name, bool overlapping)
{
    vf_error err;
    ck_assert_msg(try_join(paths, count, name, overlapping, NULL, &err) == VF_OK, "%s",
                  err.message);
    return read_whole(name);
}

static void assert_steady(const reading *r, int frames)
{
    assert_intact(r, frames);
    for (int i = 0; i < frames; i++)
        ck_assert_double_eq_tol(r->frames[i].time, i / 25.0, 0.0011);
}

static double seconds_of_sound(const char *name)
{
    AVFormatContext *format = NULL;
    ck_assert_int_ge(avformat_open_input(&format, name, NULL, NULL), 0);
    ck_assert_int_ge(avformat_find_stream_info(format, NULL), 0);
    AVPacket *packet = av_packet_alloc();
    double seconds = 0;
    for (; av_read_frame(format, packet) >= 0; av_packet_unref(packet))
        if (packet->stream_index == 1)
            seconds += (double)packet->duration * av_q2d(format->streams[1]->time_base);
    av_packet_free(&packet);
    avformat_close_input(&format);
    return seconds;
}

static const clip ALIKE[] = {
    { "a.mp4", "libx264", CLOSED_GOP, 50, .sound = "aac" },
    { "a.mkv", "libx264", CLOSED_GOP, 50, .sound = "pcm_alaw" },
    { "a.mkv", "mjpeg", "", 50, .sound = "pcm_s16le" },
    { "a.mp4", "mpeg4", "g=9,bf=2", .frames = 50 },
    { "a.mp4", "libx264", CLOSED_GOP, 50, .degrees = 90 },
};

START_TEST(videos_of_one_kind_are_copied)
{
    const clip made = ALIKE[_i];
    make_clip(made);
    const reading *one = read_whole(made.name);
    const char *unlinked = text_of("/proc/self/fd/%d", open(made.name, O_RDONLY));
    unlink(made.name);
    const char *name = text_of("joined%s", strrchr(made.name, '.'));
    const reading *all = join((const char *[]){ unlinked, unlinked, unlinked }, 3, name, false);
    assert_steady(all, 3 * one->count);
    for (int i = 0; i < all->count; i++)
        ck_assert_uint_eq(all->frames[i].checksum, one->frames[i % one->count].checksum);
    ck_assert(all->frames[0].picture.orientation.transpose == (made.degrees != 0));
    if (made.sound) /* a join may cost a packet, and those of AAC last 0.128 s */
        ck_assert_double_eq_tol(seconds_of_sound(name), 6, 0.26);
}
END_TEST

static const clip UNLIKE[] = {
    { "b.mp4", "libx264", CLOSED_GOP, 20, .scale = 2 },
    { "b.mkv", "mjpeg", "", 20, .sound = "pcm_s16le" },
    { "b.mp4", "libx264", CLOSED_GOP, 20, .degrees = 90 },
};

START_TEST(other_videos_are_encoded_at_the_first_size)
{
    make_clip((clip){ "a.mp4", "libx264", CLOSED_GOP, .frames = 30 });
    make_clip(UNLIKE[_i]);
    const reading *all =
        join((const char *[]){ "a.mp4", UNLIKE[_i].name, "a.mp4" }, 3, "joined.mp4", false);
    assert_steady(all, 80);
    ck_assert_int_eq(all->frames[40].picture.size.width, CLIP_WIDTH);
    ck_assert_int_eq(all->frames[40].picture.size.height, CLIP_HEIGHT);
    for (int i = 30; i < 50 && UNLIKE[_i].degrees != 0; i++)
        ck_assert_int_le(abs(all->frames[i].corner - 16), 2);
}
END_TEST

static const char *cut(vf_source *source, double start, double end)
{
    vf_error err;
    while (!vf_clip_is_ready(source, end)) {
        vf_frame frame;
        ck_assert(source->read(source, &frame, &err) == VF_OK);
        source->release(source, &frame);
    }
    const char *name = text_of("%g-%g.mp4", start, end);
    vf_file file = { .fd = open(name, O_WRONLY | O_CREAT, 0666) };
    ck_assert(vf_clip_cut(source, start, end, &file, name, &err) == VF_OK);
    vf_file_close(&file);
    return name;
}

START_TEST(overlapping_clips_show_each_frame_once)
{
    const char *input = "a.mp4";
    make_clip((clip){ input, "libx264", _i ? OPEN_GOP : CLOSED_GOP, 100, .sound = "aac" });
    vf_source *source;
    vf_error err;
    const vf_input_request request = {
        .names = &input, .count = 1, .threads = 1, .selection.every = 1, .clips = true
    };
    ck_assert(vf_input_open(&request, &source, &err) == VF_OK);
    const char *clips[4];
    const double spans[][2] = { { 0, 0.2 }, { 0.1, 1.5 }, { 1.3, 2.9 }, { 2.5, 4 } };
    for (int i = 0; i < COUNT(clips); i++)
        clips[i] = cut(source, spans[i][0], spans[i][1]);
    vf_input_close(source);
    const reading *all = join(clips, COUNT(clips), "joined.mp4", true);
    if (_i) { /* each join loses the B-frames that lead into its key frame */
        assert_intact(all, all->count);
        ck_assert(all->count >= 94 && all->count <= 100);
    } else {
        assert_same_frames(all, read_whole(input));
    }
}
END_TEST

START_TEST(the_first_creation_time_is_kept)
{
    make_clip((clip){ "a.mp4", "mpeg4", "", .frames = 5 });
    bytes file = read_file("a.mp4");
    char *header = memmem(file.data, file.size, "mvhd", 4);
    memcpy(header + 8, (uint8_t[]){ 0xe0, 0, 0, 0 }, 4); /* seconds since 1904 */
    write_bytes("dated.mp4", file.data, file.size);
    join((const char *[]){ "dated.mp4", "a.mp4" }, 2, "joined.mp4", false);
    file = read_file("joined.mp4");
    header = memmem(file.data, file.size, "mvhd", 4);
    ck_assert_mem_eq(header + 8, "\xe0\0\0", 4);
}
END_TEST

START_TEST(failures_name_their_cause)
{
    make_clip((clip){ "a.mp4", "mpeg4", "", .frames = 5 });
    write_text("b.mp4", "");
    const char *paths[] = { "a.mp4", "b.mp4" };
    vf_error err;
    ck_assert(try_join(paths, 2, "joined.mp4", false, NULL, &err) == VF_ERR_INPUT);
    ck_assert_str_eq(err.message, "joined.mp4: cannot take in b.mp4: is empty");
    const atomic_int interrupt = 1;
    ck_assert(try_join(paths, 1, "joined.mp4", false, &interrupt, &err) == VF_ERR_INTERRUPTED);
}
END_TEST

TEST_CASE(concat)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, videos_of_one_kind_are_copied, 0, COUNT(ALIKE));
    tcase_add_loop_test(tests, other_videos_are_encoded_at_the_first_size, 0, COUNT(UNLIKE));
    tcase_add_loop_test(tests, overlapping_clips_show_each_frame_once, 0, 2);
    tcase_add_test(tests, the_first_creation_time_is_kept);
    tcase_add_test(tests, failures_name_their_cause);
}
