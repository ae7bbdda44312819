/* Whom a connection trusts, and how long it is tried. */
#include <libavformat/avformat.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "io/ffmpeg/network.h"
#include "io/ffmpeg/trust.h"
#include "io/input/liveness.h"
#include "test/support/server.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

enum { FRAMES = 3 };

static void make_certificate(const char *file, const char *host)
{
    const char *command = text_of("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
                                  "-nodes -keyout key -out %s -subj /CN=%s -days 1 2>/dev/null",
                                  file, host);
    ck_assert_int_eq(system(command), 0); /* NOLINT(cert-env33-c) */
}

/* Serves a.mp4 with a new certificate, own.pem, and notes each request in "requests". */
static int start_https(const char *host)
{
    make_clip((clip){ "a.mp4", "mpeg4", "movflags=faststart", .frames = FRAMES });
    make_certificate("own.pem", host);
    unsetenv("http_proxy");
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        execlp("sh", "sh", "-c",
               "exec openssl s_server -accept 127.0.0.1:0 -cert own.pem -key key -WWW 2>requests",
               NULL);
        _exit(1);
    }
    close(ends[1]);
    FILE *said = fdopen(ends[0], "r");
    char line[256] = "";
    while (!strstr(line, "ACCEPT"))
        ck_assert_ptr_nonnull(fgets(line, sizeof line, said));
    return (int)strtol(strrchr(line, ':') + 1, NULL, 10);
}

static void redirect(int client, const void *url)
{
    const char *request = read_client_request(client);
    if (strstr(request, "RTSP/"))
        dprintf(client, "RTSP/1.0 302 Found\r\nCSeq: %zu\r\n", header_number(request, "CSeq: "));
    else
        dprintf(client, "HTTP/1.1 302 Found\r\n");
    dprintf(client, "Location: %s\r\n\r\n", (const char *)url);
}

static const struct {
    const char *certified;
    vf_trust trust;
    const char *refusal;
} trials[] = {
    { "localhost", { 0 }, "--ca-file" },
    { "localhost", { .ca_file = "other.pem" }, "--ca-file" },
    { "localhost", { .ca_file = "own.pem" }, NULL },
    { "other.example", { .ca_file = "own.pem" }, "another host" },
    { "other.example", { .insecure = true }, NULL },
};

START_TEST(only_a_trusted_server_gets_a_request)
{
    make_certificate("other.pem", "localhost");
    const char *url = text_of("https://localhost:%d/a.mp4", start_https(trials[_i / 2].certified));
    if (_i % 2)
        url = text_of("http://127.0.0.1:%d/", start_server(redirect, url));
    vf_error err;
    ck_assert_int_eq(vf_trust_set(trials[_i / 2].trust, &err), VF_OK);
    const reading *r = read_whole(url);
    const char *refusal = trials[_i / 2].refusal;
    if (refusal)
        assert_refused(r, refusal);
    else
        assert_intact(r, FRAMES);
    ck_assert_int_eq(strstr(read_file("requests").data, "FILE:") != NULL, !refusal);
}
END_TEST

static void serve_playlist(int client, const void *segment)
{
    read_client_request(client);
    dprintf(client,
            "HTTP/1.1 200 OK\r\n\r\n#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n"
            "#EXT-X-ENDLIST\n",
            (const char *)segment);
}

START_TEST(so_it_is_with_the_segments_of_a_playlist)
{
    make_certificate("other.pem", "localhost");
    make_clip((clip){ "a.ts", "mpeg2video", "", .frames = FRAMES });
    const char *segment = text_of("https://localhost:%d/a.ts", start_https(trials[_i].certified));
    vf_error err;
    ck_assert_int_eq(vf_trust_set(trials[_i].trust, &err), VF_OK);
    const reading *r =
        read_whole(text_of("http://127.0.0.1:%d/", start_server(serve_playlist, segment)));
    if (trials[_i].refusal)
        assert_refused(r, trials[_i].refusal);
    else
        assert_intact(r, FRAMES);
    ck_assert_int_eq(strstr(read_file("requests").data, "FILE:") != NULL, !trials[_i].refusal);
}
END_TEST

/* Whether FFmpeg finds the certificate wanting or cannot look, the reason is the certificate. */
START_TEST(rtsps_is_not_used_unverified)
{
    const char *url = text_of("rtsps://me:secret@localhost:%d/a", start_https("localhost"));
    if (_i)
        url = text_of("rtsp://me:secret@127.0.0.1:%d/", start_server(redirect, url));
    const reading *r = read_request((vf_input_request){ .names = &url, .timeout = 5 });
    assert_refused(r, "certificate");
    assert_says(r->err.message, "give");
}
END_TEST

START_TEST(a_file_without_certificates_is_refused)
{
    write_text("key.pem", "-----BEGIN PUBLIC KEY-----\n");
    static const char *const files[][2] = { { "key.pem", "key.pem: holds no certificate" },
                                            { "none.pem", "none.pem: " },
                                            { ".", "not a regular file" } };
    vf_error err;
    ck_assert_int_eq(vf_trust_set((vf_trust){ .ca_file = files[_i][0] }, &err), VF_ERR_INPUT);
    assert_says(err.message, files[_i][1]);
}
END_TEST

static int time_out(void *left, const char *url, AVDictionary **options)
{
    (void)url, (void)options;
    return --*(int *)left ? AVERROR(ETIMEDOUT) : 0;
}

START_TEST(connecting_ends_with_our_timeout_and_not_with_ffmpegs)
{
    const vf_stop stop = { .timeout = _i ? 0.1 : 0 };
    vf_wait wait = { .stop = &stop };
    vf_wait_begin(&wait);
    int tries = _i ? 1000 : 3;
    ck_assert_int_eq(vf_connect("http://127.0.0.1/", time_out, &tries, &wait) < 0, _i);
    ck_assert_int_eq(wait.stalled, _i);
}
END_TEST

static const struct {
    const char *name;
    vf_liveness liveness;
} guesses[] = {
    { "missing.ts", VF_LIKELY_FILE },       { "/dev/null", VF_SURELY_LIVE },
    { "rtsp://cam/a.mp4", VF_SURELY_LIVE }, { "https://host/a.MP4?key=a.b", VF_LIKELY_FILE },
    { "http://cam/a.mjpg", VF_MAYBE_LIVE }, { "http://cam/video?as=a.mp4", VF_MAYBE_LIVE },
};

START_TEST(a_name_tells_how_likely_an_input_is_live)
{
    ck_assert_int_eq(vf_guess_liveness(guesses[_i].name), guesses[_i].liveness);
}
END_TEST

TEST_CASE(input_connecting)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, a_file_without_certificates_is_refused, 0, 3);
    tcase_add_loop_test(tests, connecting_ends_with_our_timeout_and_not_with_ffmpegs, 0, 2);
    tcase_add_loop_test(tests, a_name_tells_how_likely_an_input_is_live, 0, COUNT(guesses));
    /* NOLINTNEXTLINE(cert-env33-c) */
    if (!avio_find_protocol_name("https://") || system("command -v openssl >/dev/null") != 0) {
        test_skip(3 * COUNT(trials) + 2, "certificates need openssl, and an FFmpeg with TLS");
        return;
    }
    tcase_add_loop_test(tests, only_a_trusted_server_gets_a_request, 0, 2 * COUNT(trials));
    tcase_add_loop_test(tests, so_it_is_with_the_segments_of_a_playlist, 0, COUNT(trials));
    tcase_add_loop_test(tests, rtsps_is_not_used_unverified, 0, 2);
}
