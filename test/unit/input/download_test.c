/* Files from a server that drops connections, and reads that fail. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "io/ffmpeg/demuxer.h"
#include "test/support/random.h"
#include "test/support/server.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

enum { FRAMES = 40, DROPS = 3 };

typedef enum { SENDS_ON, IS_BUSY_ONCE, HAS_LOST_IT, HAS_ANOTHER, NEVER_SENDS_MORE } afterwards;

/* It hangs up when a reply reaches the next of the offsets, once for each. */
typedef struct {
    bytes file;
    bool ranges;
    size_t drops[DROPS];
    int drop_count;
    afterwards then;

    int dropped, requests; /* shared by the connections' processes */
    bool was_busy;
} server;

static bool refuses(int client, server *s)
{
    if (s->then == HAS_LOST_IT)
        return dprintf(client, "HTTP/1.1 404 Not Found\r\n\r\n");
    if (s->then != IS_BUSY_ONCE || s->was_busy)
        return false;
    s->was_busy = true;
    return dprintf(client, "HTTP/1.1 503 Busy\r\n\r\n");
}

static void serve(int client, const void *context)
{
    server *s = (server *)context;
    const size_t asked = header_number(read_client_request(client), "Range: bytes=");
    s->requests++;
    if (s->dropped && refuses(client, s))
        return;
    const bool replaced = s->dropped && s->then == HAS_ANOTHER;
    const size_t from = s->ranges ? asked : 0, size = s->file.size - (replaced && s->ranges);
    if (replaced)
        s->file.data[s->drops[0] - 1] ^= 1;

    size_t end = size;
    if (s->then == NEVER_SENDS_MORE && from < s->drops[0] + 4096)
        end = MAX(s->drops[0], from);
    else if (s->dropped < s->drop_count && from < s->drops[s->dropped])
        end = s->drops[s->dropped++];
    if (s->ranges)
        dprintf(client, "HTTP/1.1 206 Partial\r\nContent-Range: bytes %zu-%zu/%zu\r\n\r\n", from,
                size - 1, size);
    else
        dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n", size);
    send_bytes(client, s->file.data + from, end - from);
}

static const clip clips[] = {
    { "a.mp4", "mpeg4", "movflags=faststart,b=20000000", .frames = FRAMES, .scale = 6 },
    { "a.mkv", "mpeg4", "b=20000000", .frames = FRAMES, .scale = 6 },
    { "a.ts", "mpeg2video", "b=20000000", .frames = FRAMES, .scale = 6 },
    { "a.avi", "mpeg4", "b=20000000", .frames = FRAMES, .scale = 6 },
};

static server *server_of(clip c, bool ranges, afterwards then)
{
    make_clip(c);
    server *s = mmap(NULL, sizeof *s, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(s, MAP_FAILED);
    *s = (server){ .file = read_file(c.name), .ranges = ranges, .drop_count = 1, .then = then };
    s->drops[0] = s->file.size / 2;
    return s;
}

static const char *url_of(const server *s)
{
    return text_of("http://127.0.0.1:%d/a", start_server(serve, s));
}

START_TEST(a_download_that_drops_anywhere_gives_the_files_frames)
{
    const clip c = clips[_i / 2];
    server *s = server_of(c, _i % 2, IS_BUSY_ONCE);
    test_random random = { (unsigned)_i };
    const int part = (int)s->file.size / DROPS;
    for (s->drop_count = 0; s->drop_count < DROPS; s->drop_count++)
        s->drops[s->drop_count] =
            (size_t)test_between(&random, s->drop_count * part + 1, (s->drop_count + 1) * part - 1);
    const reading *r = read_whole(url_of(s));
    assert_intact(r, FRAMES);
    assert_same_frames(r, read_whole(c.name));
    ck_assert(s->dropped == DROPS && s->was_busy);
    ck_assert_int_eq(r->source.type, VF_SOURCE_DOWNLOAD);
    ck_assert_int_eq(r->source.download_size, (int64_t)s->file.size);
}
END_TEST

/* Takes all the packets, none of which may be flagged or cut short. */
static void assert_read_fails(vf_demuxer *demuxer, const char *name, int code)
{
    int count = 0;
    for (AVPacket *packet; (packet = vf_demuxer_take(demuxer)); av_packet_free(&packet)) {
        ck_assert(!(packet->flags & AV_PKT_FLAG_CORRUPT));
        ck_assert_int_eq(packet->size, (int)packet_range(name, count++).size);
    }
    ck_assert(count > 0 && count < FRAMES && !demuxer->logged.damage);
    ck_assert_int_eq(demuxer->end, code);
    vf_demuxer_close(demuxer);
}

START_TEST(a_download_that_cannot_be_completed_is_a_read_error)
{
    static const afterwards ends[] = { HAS_LOST_IT, HAS_ANOTHER, NEVER_SENDS_MORE };
    const server *s = server_of(clips[0], _i % 2, ends[_i / 2]);
    const vf_stop stop = { .timeout = s->then == NEVER_SENDS_MORE };
    vf_demuxer demuxer = { 0 };
    vf_error err;
    ck_assert_int_eq(vf_demuxer_open(&demuxer, url_of(s), &stop, &err), VF_OK);
    assert_read_fails(&demuxer, clips[0].name, AVERROR(ECONNRESET));
    if (s->then == NEVER_SENDS_MORE) /* the pauses grow */
        ck_assert_int_le(s->requests, 6);
    else
        ck_assert_int_eq(s->requests, 2);
}
END_TEST

START_TEST(a_download_that_is_lost_within_its_header_is_not_damaged)
{
    server *s = server_of(clips[0], _i, HAS_LOST_IT);
    s->drops[0] = 300;
    const reading *r = read_whole(url_of(s));
    assert_refused(r, "cannot read");
    ck_assert(!r->err.damaged);
}
END_TEST

START_TEST(a_lost_download_fails_without_damage)
{
    const reading *r = read_whole(url_of(server_of(clips[0], _i, HAS_LOST_IT)));
    ck_assert(r->status == VF_ERR_INPUT && !r->err.damaged && !r->damage && r->count > 0);
}
END_TEST

START_TEST(a_file_that_shrinks_while_it_is_read_is_a_read_error)
{
    const clip c = clips[_i];
    make_clip(c);
    const bytes whole = read_file(c.name);
    write_bytes("copy", whole.data, whole.size);
    const vf_stop stop = { 0 };
    vf_demuxer demuxer = { 0 };
    vf_error err;
    ck_assert_int_eq(vf_demuxer_open(&demuxer, "copy", &stop, &err), VF_OK);
    ck_assert_int_eq(truncate("copy", (off_t)whole.size * 2 / 3), 0);
    assert_read_fails(&demuxer, c.name, AVERROR(EIO));
}
END_TEST

static void serve_without_length(int client, const void *context)
{
    const bytes *file = context;
    read_client_request(client);
    const bool multipart = strncmp(file->data, "\r\n--", 4) == 0;
    dprintf(client, "HTTP/1.0 200 OK\r\n%s\r\n",
            multipart ? "Content-Type: multipart/x-mixed-replace;boundary=b\r\n" : "");
    send_bytes(client, file->data, file->size);
}

START_TEST(without_a_length_only_the_container_can_show_that_all_has_come)
{
    const clip c = clips[_i / 2];
    make_clip(c);
    bytes file = read_file(c.name);
    const bool whole = _i % 2;
    file.size /= whole ? 1 : 2;
    const reading *r =
        read_whole(text_of("http://127.0.0.1:%d/a", start_server(serve_without_length, &file)));
    ck_assert_int_eq(r->source.type, VF_SOURCE_LIVE);
    if (whole && strcmp(c.name, "a.ts") != 0)
        assert_intact(r, FRAMES);
    else
        ck_assert(r->count > 0 && (r->damage || r->status == VF_ERR_INPUT));
}
END_TEST

START_TEST(a_camera_must_close_its_last_part_and_half_a_picture_is_no_frame)
{
    make_clip((clip){ "a.mjpeg", "mjpeg", .frames = 1 });
    const bytes jpeg = read_file("a.mjpeg");
    FILE *reply = fopen("reply", "w");
    for (int i = 0; i < 4; i++) {
        fprintf(reply, "\r\n--b\r\nContent-Type: image/jpeg\r\nContent-Length: %zu\r\n\r\n",
                jpeg.size);
        fwrite(jpeg.data, 1, _i == 2 && i == 3 ? jpeg.size * 3 / 4 : jpeg.size, reply);
    }
    fputs(_i ? "" : "\r\n--b--\r\n", reply);
    fclose(reply);
    const bytes file = read_file("reply");
    const reading *r =
        read_whole(text_of("http://127.0.0.1:%d/a", start_server(serve_without_length, &file)));
    ck_assert_int_eq(r->count, _i == 2 ? 3 : 4);
    if (_i)
        assert_says(r->damage, "the connection was lost");
    else
        assert_intact(r, 4);
}
END_TEST

static void serve_slow_camera(int client, const void *context)
{
    const bytes *jpeg = context;
    read_client_request(client);
    dprintf(client, "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=b\r\n");
    for (int i = 0; i < 4; i++) {
        usleep(i ? 400000 : 0);
        dprintf(client, "\r\n--b\r\nContent-Type: image/jpeg\r\nContent-Length: %zu\r\n\r\n",
                jpeg->size);
        send_bytes(client, jpeg->data, jpeg->size);
    }
    dprintf(client, "\r\n--b--\r\n");
}

/* At 25 frames a second, the last would be at 0.12 s. */
START_TEST(a_cameras_frames_have_the_times_of_their_arrival)
{
    make_clip((clip){ "a.mjpeg", "mjpeg", .frames = 1 });
    const bytes jpeg = read_file("a.mjpeg");
    const reading *r =
        read_whole(text_of("http://127.0.0.1:%d/a", start_server(serve_slow_camera, &jpeg)));
    assert_intact(r, 4);
    ck_assert_double_gt(r->frames[3].time, 0.2);
}
END_TEST

TEST_CASE(input_downloads)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, a_download_that_drops_anywhere_gives_the_files_frames, 0,
                        2 * COUNT(clips));
    tcase_add_loop_test(tests, a_download_that_cannot_be_completed_is_a_read_error, 0, 6);
    tcase_add_loop_test(tests, a_download_that_is_lost_within_its_header_is_not_damaged, 0, 2);
    tcase_add_loop_test(tests, a_lost_download_fails_without_damage, 0, 2);
    tcase_add_loop_test(tests, a_file_that_shrinks_while_it_is_read_is_a_read_error, 0,
                        COUNT(clips));
    tcase_add_loop_test(tests, without_a_length_only_the_container_can_show_that_all_has_come, 0,
                        2 * COUNT(clips));
    tcase_add_test(tests, a_cameras_frames_have_the_times_of_their_arrival);
    tcase_add_loop_test(tests, a_camera_must_close_its_last_part_and_half_a_picture_is_no_frame, 0,
                        3);
}
