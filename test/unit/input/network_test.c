/* What needs compressed video from a server. test/cli/live_test.c has the rest. */
#include <libavformat/avio.h>
#include <libavutil/intreadwrite.h>
#include <stdio.h>
#include <sys/socket.h>

#include "test/support/server.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

enum { FRAMES = 30 };
enum { SAYS_BYE, HANGS_UP, STALLS }; /* how a camera ends */

typedef struct {
    bytes file;
    bool ranges;
} web_server;

static void serve_file(int client, const void *context)
{
    const web_server *s = context;
    const size_t size = s->file.size;
    const size_t from = header_number(read_client_request(client), "Range: bytes=");
    if (s->ranges)
        dprintf(client, "HTTP/1.1 206 Partial\r\nContent-Range: bytes %zu-%zu/%zu\r\n\r\n", from,
                size - 1, size);
    else
        dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n", size);
    send_bytes(client, s->file.data + from, size - from);
}

START_TEST(an_index_at_the_end_needs_a_server_with_ranges)
{
    make_clip((clip){ "a.mp4", "mjpeg", "b=50000000", .frames = FRAMES, .scale = 8 });
    const web_server server = { read_file("a.mp4"), .ranges = _i };
    const reading *r =
        read_whole(text_of("http://127.0.0.1:%d/a.mp4", start_server(serve_file, &server)));
    if (server.ranges) {
        assert_intact(r, FRAMES);
        assert_same_frames(r, read_whole("a.mp4"));
    } else {
        assert_refused(r, "ignores ranges");
    }
}
END_TEST

static void serve_in_the_clear(int client, const void *context)
{
    (void)context;
    dprintf(client, "HTTP/1.1 400 Bad Request\r\n\r\n");
    stall(client);
}

/* FFmpeg has one code for all that fails in a handshake. */
START_TEST(a_failed_handshake_may_be_the_certificate)
{
    const int port = start_server(serve_in_the_clear, NULL);
    assert_refused(read_whole(text_of("https://127.0.0.1:%d/a.mp4", port)), "certificate");
}
END_TEST

typedef struct {
    bytes h264;
    byte_range frames[FRAMES];
    int ending;
} camera;

static void answer_until_play(int client)
{
    static const char description[] = "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n";
    for (const char *request; (request = read_client_request(client));) {
        const char *body = strstr(request, "DESCRIBE") == request ? description : "";
        dprintf(client,
                "RTSP/1.0 200 OK\r\nCSeq: %zu\r\nSession: 1\r\nContent-Length: %zu\r\n"
                "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n%s",
                header_number(request, "CSeq: "), strlen(body), body);
        if (strstr(request, "PLAY") == request)
            return;
    }
}

/* FFmpeg puts a start code before the payload, and takes the later ones as they are. */
static void send_frame(int client, const camera *c, int number)
{
    enum { FRAMING = 4, RTP_HEADER = 12, START_CODE = 4, MARKED_TYPE = 0x80 | 96, TICKS = 3600 };
    const size_t size = c->frames[number].size - START_CODE;
    uint8_t header[FRAMING + RTP_HEADER] = { '$', 0, 0, 0, 0x80, MARKED_TYPE };
    AV_WB16(header + 2, (uint16_t)(RTP_HEADER + size));
    AV_WB16(header + 6, (uint16_t)number);
    AV_WB32(header + 8, (uint32_t)(number + 1) * TICKS);
    send_bytes(client, header, sizeof header);
    send_bytes(client, c->h264.data + c->frames[number].at + START_CODE, size);
}

static void serve_camera(int client, const void *context)
{
    static const uint8_t bye[] = { '$', 1, 0, 12, 0x82, 203, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0 };
    const camera *c = context;
    answer_until_play(client);
    for (int i = 0; i < FRAMES; i++)
        send_frame(client, c, i);
    if (c->ending == SAYS_BYE)
        send_bytes(client, bye, sizeof bye);
    if (c->ending == HANGS_UP)
        shutdown(client, SHUT_WR);
    stall(client);
}

START_TEST(rtsp_gives_every_frame_and_tells_how_it_ended)
{
    make_clip((clip){ "a.h264", "libx264", "bf=0", .frames = FRAMES });
    camera c = { read_file("a.h264"), .ending = _i };
    for (int i = 0; i < FRAMES; i++)
        c.frames[i] = packet_range("a.h264", i);
    const char *url = text_of("rtsp://127.0.0.1:%d/a", start_server(serve_camera, &c));
    const reading *r = read_request((vf_input_request){ .names = &url, .timeout = _i == STALLS });
    ck_assert_msg(r->status == VF_OK, "%s", r->err.message);
    assert_same_frames(r, read_whole("a.h264"));
    if (c.ending == SAYS_BYE)
        assert_intact(r, FRAMES);
    else
        assert_says(r->damage, c.ending == STALLS ? "timed out after frame 29" : "was lost");
}
END_TEST

TEST_CASE(input_network)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, an_index_at_the_end_needs_a_server_with_ranges, 0, 2);
    tcase_add_loop_test(tests, rtsp_gives_every_frame_and_tells_how_it_ended, 0, 3);
    if (avio_find_protocol_name("https://"))
        tcase_add_test(tests, a_failed_handshake_may_be_the_certificate);
    else
        test_skip(1, "this build of FFmpeg has no TLS");
}
