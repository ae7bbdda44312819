#include <fcntl.h>
#include <libavformat/avformat.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/support/suite.h"
#include "test/unit/input/clips.h"

typedef struct {
    int descriptor;
    bytes data;
} sender;

static void *send_all(void *context)
{
    const sender *s = context;
    FILE *stream = fdopen(s->descriptor, "w");
    fwrite(s->data.data, 1, s->data.size, stream);
    fclose(stream);
    return NULL;
}

static const reading *read_while(void *(*send)(void *), sender s, const char *name,
                                 vf_selection selection)
{
    pthread_t thread;
    signal(SIGPIPE, SIG_IGN);
    ck_assert_int_eq(pthread_create(&thread, NULL, send, &s), 0);
    const reading *r = read_selected(name, selection);
    close(STDIN_FILENO);
    pthread_join(thread, NULL);
    return r;
}

static const reading *read_piped(const char *name, vf_selection selection)
{
    int ends[2];
    ck_assert(!pipe(ends) && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO && !close(ends[0]));
    return read_while(send_all, (sender){ ends[1], read_file(name) }, "-", selection);
}

START_TEST(a_pipe_gives_the_same_frames_as_the_file)
{
    make_clip((clip){ "a.mkv", "libx264", "g=8", .frames = 30 });
    const reading *piped = read_piped("a.mkv", (vf_selection){ .start = 1 });
    assert_intact(piped, 5);
    ck_assert(piped->source.live);
    ck_assert_int_eq(piped->frames[0].number, 25);
    ck_assert_uint_eq(piped->frames[0].checksum, read_whole("a.mkv")->frames[25].checksum);
}
END_TEST

START_TEST(an_index_at_the_end_of_a_pipe_is_explained)
{
    make_clip((clip){ "a.mp4", "mjpeg", "b=50000000", .frames = 30, .scale = 8 });
    assert_refused(read_piped("a.mp4", (vf_selection){ 0 }), "faststart");
}
END_TEST

START_TEST(a_redirected_file_is_read_like_any_other)
{
    make_clip((clip){ "a.mp4", "mjpeg", "b=50000000", .frames = 30, .scale = 8 });
    ck_assert_ptr_nonnull(freopen("a.mp4", "r", stdin));
    assert_intact(read_whole("-"), 30);
}
END_TEST

START_TEST(an_interrupt_ends_the_wait_for_a_writer)
{
    const char *name = "fifo";
    const atomic_int interrupt = SIGINT;
    ck_assert_int_eq(mkfifo(name, 0600), 0);
    const reading *r = read_request((vf_input_request){ .names = &name, .interrupt = &interrupt });
    ck_assert_int_eq(r->status, VF_ERR_INTERRUPTED);
}
END_TEST

static void *cancel_soon(void *source)
{
    usleep(20000);
    ((vf_source *)source)->cancel(source);
    return NULL;
}

START_TEST(frames_come_as_they_arrive_and_cancelling_ends_the_wait)
{
    const char *name = "fifo";
    make_y4m("a.y4m", 2);
    const bytes data = read_file("a.y4m");
    ck_assert_int_eq(mkfifo(name, 0600), 0);
    const int writer = open(name, O_RDWR);
    ck_assert_int_eq(write(writer, data.data, data.size), (ssize_t)data.size);

    const vf_input_request request = { &name, 1, { .every = 1 }, .threads = 1 };
    vf_source *source;
    vf_frame frame;
    vf_error err;
    ck_assert_int_eq(vf_input_open(&request, &source, &err), VF_OK);
    for (int n = 0; n < 2; n++) {
        ck_assert_int_eq(source->read(source, &frame, &err), VF_OK);
        ck_assert_int_eq(sample_at(&frame.picture, 0, 0, 0), n);
        source->release(source, &frame);
    }
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_soon, source), 0);
    ck_assert_int_eq(source->read(source, &frame, &err), VF_ERR_INTERRUPTED);
    pthread_join(thread, NULL);
    ck_assert_ptr_null(vf_input_damage(source));
    vf_input_close(source);
    close(writer);
}
END_TEST

/* A pipe that holds the whole clip is quicker than any decoder. */
START_TEST(a_quick_pipe_gains_threads_and_loses_no_frame)
{
    const char *name = (const char *[]){ "a.mkv", "a.h264", "a.flv" }[_i];
    make_clip((clip){ name, "libx264", "g=50,crf=40", .frames = 100, .scale = 4 });
    const bytes data = read_file(name);
    int ends[2];
    ck_assert(!pipe(ends) && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    ck_assert_int_ge(fcntl(ends[1], F_SETPIPE_SZ, (int)data.size), (int)data.size);
    send_all(&(sender){ ends[1], data });

    const char *input = "-";
    const reading *piped = read_request((vf_input_request){ .names = &input, .threads = 4 });
    assert_intact(piped, 100);
    assert_same_frames(piped, read_whole(name));
}
END_TEST

/* The sender stays a few frames ahead of the reader: a reader that wants more times out. */
START_TEST(a_slow_stream_is_not_held_back)
{
    enum { FRAMES = 20, LEAD = 10 };
    const char *name = (const char *[]){ "a.mkv", "a.h264" }[_i], *fifo = "fifo";
    make_clip(
        (clip){ name, "libx264", "bf=0,preset=ultrafast,crf=30", .frames = FRAMES, .scale = 13 });
    const bytes data = read_file(name);
    ck_assert_int_eq(mkfifo(fifo, 0600), 0);
    const int writer = open(fifo, O_RDWR);
    ck_assert_int_gt(fcntl(writer, F_SETPIPE_SZ, 1 << 20), 0);

    const vf_input_request request = { &fifo, 1, { .every = 1 }, .threads = 16, .timeout = 1 };
    vf_source *source = NULL;
    vf_error err;
    size_t sent = 0;
    for (int n = 0; n + LEAD < FRAMES; n++) {
        const size_t size = packet_range(name, n + LEAD).at - sent;
        ck_assert_int_eq(write(writer, data.data + sent, size), (ssize_t)size);
        sent += size;
        if (!source)
            ck_assert_int_eq(vf_input_open(&request, &source, &err), VF_OK);
        vf_frame frame;
        ck_assert_int_eq(source->read(source, &frame, &err), VF_OK);
        ck_assert(frame.owner && frame.stamp.number == n);
        source->release(source, &frame);
    }
    ck_assert_ptr_null(vf_input_damage(source));
    vf_input_close(source);
    close(writer);
}
END_TEST

TEST_CASE(input_streams)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, a_pipe_gives_the_same_frames_as_the_file);
    tcase_add_test(tests, an_index_at_the_end_of_a_pipe_is_explained);
    tcase_add_test(tests, a_redirected_file_is_read_like_any_other);
    tcase_add_test(tests, an_interrupt_ends_the_wait_for_a_writer);
    tcase_add_test(tests, frames_come_as_they_arrive_and_cancelling_ends_the_wait);
    const bool writes_flv = av_guess_format("flv", NULL, NULL);
    tcase_add_loop_test(tests, a_quick_pipe_gains_threads_and_loses_no_frame, 0, 2 + writes_flv);
    if (!writes_flv)
        test_skip(1, "this build of FFmpeg cannot write FLV");
    tcase_add_loop_test(tests, a_slow_stream_is_not_held_back, 0, 2);
}
