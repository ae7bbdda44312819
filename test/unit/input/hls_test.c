/* Playlists on a web server. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "test/support/server.h"
#include "test/support/suite.h"
#include "test/unit/input/clips.h"

enum { SEGMENTS = 5, FRAMES = 30 };

#define HEAD "#EXTM3U\n#EXT-X-TARGETDURATION:1\n"
#define SEGMENT(name) "#EXTINF:0.01,\n" name "\n"
#define END "#EXT-X-ENDLIST\n"
#define FIRST_THREE HEAD SEGMENT("0.ts") SEGMENT("1.ts") SEGMENT("2.ts")

/* Serves the test's folder. A request for NAME makes NAME.next the playlist. */
static void serve_folder(int client, const void *context)
{
    (void)context;
    char name[64];
    if (sscanf(read_client_request(client), "GET /%63s", name) != 1 || !exists(name)) {
        dprintf(client, "HTTP/1.1 404 Not Found\r\n\r\n");
        return;
    }
    rename(text_of("%s.next", name), "list");
    const bytes file = read_file(name);
    dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n", file.size);
    send_bytes(client, file.data, file.size);
}

static const char *serve(const char *playlist)
{
    for (int i = 0; i < SEGMENTS; i++)
        make_clip(
            (clip){ text_of("%d.ts", i), "mpeg2video", "", .frames = FRAMES, .first = i * FRAMES });
    write_text("list", playlist);
    return text_of("http://127.0.0.1:%d/list", start_server(serve_folder, NULL));
}

START_TEST(a_playlist_that_has_ended_is_a_download)
{
    const reading *r = read_whole(serve(FIRST_THREE END));
    assert_intact(r, 3 * FRAMES);
    ck_assert_int_eq(r->source.type, VF_SOURCE_DOWNLOAD);
}
END_TEST

START_TEST(a_live_playlist_begins_with_its_newest_segment_or_on_reconnecting_after_it)
{
    write_text("2.ts.next", FIRST_THREE SEGMENT("3.ts"));
    write_text("3.ts.next", FIRST_THREE SEGMENT("3.ts") SEGMENT("4.ts") END);
    const char *url = serve(FIRST_THREE);
    const vf_size earlier = { _i * CLIP_WIDTH, _i * CLIP_HEIGHT };
    const reading *r = read_request((vf_input_request){ .names = &url, .earlier_size = earlier });
    assert_intact(r, (3 - _i) * FRAMES);
    ck_assert_int_eq(r->source.type, VF_SOURCE_LIVE);
    ck_assert_uint_eq(r->frames[0].checksum, read_whole("0.ts")->frames[0].checksum);
}
END_TEST

START_TEST(a_playlist_that_stops_growing_times_out)
{
    const char *url = serve(FIRST_THREE);
    const reading *r = read_request((vf_input_request){ .names = &url, .timeout = 1 });
    assert_says(r->damage, "timed out after frame 29");
}
END_TEST

START_TEST(a_missing_segment_is_not_skipped)
{
    const char *url = serve(_i ? FIRST_THREE SEGMENT("9.ts") SEGMENT("4.ts") END
                               : HEAD SEGMENT("9.ts") SEGMENT("4.ts") END);
    const reading *r = read_whole(url);
    ck_assert_int_eq(r->status, VF_ERR_INPUT);
    assert_says(r->err.message, "(404)");
}
END_TEST

START_TEST(the_variant_with_the_highest_rate_is_read)
{
    make_clip((clip){ "large.ts", "mpeg2video", "", .frames = FRAMES, .scale = 2 });
    write_text("small", FIRST_THREE END);
    write_text("large", HEAD SEGMENT("large.ts") END);
    const reading *r = read_whole(serve("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1000\nsmall\n"
                                        "#EXT-X-STREAM-INF:BANDWIDTH=2000\nlarge\n"));
    assert_intact(r, FRAMES);
    ck_assert_int_eq(r->source.size.width, 2 * CLIP_WIDTH);
}
END_TEST

/* What comes before and after the path of a local file. */
static const char *const local_uses[][2] = {
    { HEAD "#EXTINF:1,\nfile:", "\n" END },
    { HEAD "#EXTINF:1,\nfile://", "\n" END },
    { HEAD "#EXTINF:1,\n", "\n" END },
    { HEAD "#EXTINF:1,\ncrypto+file:", "\n" END },
    { HEAD "#EXTINF:1,\nconcat:", "\n" END },
    { HEAD "#EXT-X-MAP:URI=\"file:", "\"\n" SEGMENT("0.ts") END },
    { HEAD "#EXT-X-KEY:METHOD=AES-128,URI=\"file:", "\"\n" SEGMENT("0.ts") END },
    { "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nfile:", "\n" },
    { HEAD SEGMENT("nested.ts") END "#", "\n" },
};

START_TEST(a_playlist_opens_no_local_file)
{
    make_clip((clip){ "local.ts", "mpeg2video", "", .frames = FRAMES });
    const char *path = keep(realpath("local.ts", NULL));
    write_text("nested.ts", text_of("ffconcat version 1.0\nfile file:%s\n", path));
    const char *url = serve(text_of("%s%s%s", local_uses[_i][0], path, local_uses[_i][1]));
    const int openings = inotify_init1(IN_NONBLOCK);
    ck_assert_int_ge(inotify_add_watch(openings, path, IN_OPEN), 0);
    ck_assert_int_eq(read_whole(url)->status, VF_ERR_INPUT);
    char event[sizeof(struct inotify_event) + NAME_MAX + 1];
    ck_assert_int_eq(read(openings, event, sizeof event), -1);
}
END_TEST

START_TEST(a_saved_playlist_opens_nothing)
{
    write_text("0.ts.next", "");
    const char *url = serve("");
    write_text("saved.m3u8", text_of(HEAD SEGMENT("%.*s0.ts") END, (int)strlen(url) - 4, url));
    assert_refused(read_whole("saved.m3u8"), "is a playlist");
    assert_refused(read_whole(text_of("file://%s", (char *)keep(realpath("saved.m3u8", NULL)))),
                   "is a playlist");
    ck_assert(exists("0.ts.next"));
}
END_TEST

TEST_CASE(input_hls)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_test(tests, a_playlist_that_has_ended_is_a_download);
    tcase_add_loop_test(
        tests, a_live_playlist_begins_with_its_newest_segment_or_on_reconnecting_after_it, 0, 2);
    tcase_add_test(tests, a_playlist_that_stops_growing_times_out);
    tcase_add_loop_test(tests, a_missing_segment_is_not_skipped, 0, 2);
    tcase_add_test(tests, the_variant_with_the_highest_rate_is_read);
    tcase_add_loop_test(tests, a_playlist_opens_no_local_file, 0, COUNT(local_uses));
    tcase_add_test(tests, a_saved_playlist_opens_nothing);
}
