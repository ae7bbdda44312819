#include "io/secrets.h"
#include "test/support/files.h"
#include "test/support/random.h"
#include "test/support/suite.h"

static const char *const hidings[][2] = {
    { "rtsp://admin:hunter2@cam/1", "rtsp://admin:***@cam/1" },
    { "http://me@home:p@ss:w/o r#d?@cam:80/a", "http://me@home:***@cam:80/a" },
    { "http://me:123#a@cam/a", "http://me:***@cam/a" },
    { "http://me:/a@cam/a", "http://me:***@cam/a" },
    { "http://me:123456/a@cam/a", "http://me:***@cam/a" },
    { "http://:1234@[::1]:80/a", "http://:***@[::1]:80/a" },
    { "https://token@host/a:b", "https://***@host/a:b" },
    { "https://token:@host/a", "https://***@host/a" },
    { "http://a:b@c/ and rtsp://d:e@f/", "http://a:***@c/ and rtsp://d:***@f/" },

    { "http://cam/a?loginuse=me&PWD=x y&Channel=1", "http://cam/a?loginuse=***&PWD=***&Channel=1" },
    { "http://cam/a?access_token=x: cannot open", "http://cam/a?access_token=***: cannot open" },
    { "http://me:a@cam/a?pwd=b@c&ch=2", "http://me:***@cam/a?pwd=***&ch=2" },
    { "http://cam:80?pwd=b@c", "http://cam:80?pwd=***" },
    { "http://cam/a?pwd=b&c&subtype=0", "http://cam/a?pwd=***&***&subtype=0" },
    { "http://cam/a?YWRtaW46MTIzNA==&YWRtaW46MTIzNDU=", "http://cam/a?***&***" },
    { "http://cam/a#key=b", "http://cam/a#key=***" },
    { "http://cam/a?channel=1;pwd=b", "http://cam/a?channel=***" },
    { "http://cam/a?stream=0123456789abcdef0", "http://cam/a?stream=***" },
    { "http://hub/a?src=rtsp://me:b@cam/1&fps=5", "http://hub/a?src=***&fps=5" },
    { "http://hub/rtsp://me:b@cam/1", "http://hub/rtsp://me:***@cam/1" },

    { "rtsp://cam/user=me&password=a/b&channel=1&stream=0.sdp?real",
      "rtsp://cam/user=***&password=***&channel=1&stream=0.sdp?***" },
    { "rtsp://cam/user=me_password=a/b_channel=1_stream=0.sdp",
      "rtsp://cam/user=***_channel=1_stream=0.sdp" },
    { "rtsp://cam/channel=1_password=a", "rtsp://cam/channel=***" },
    { "http://cdn/exp=1~hmac=a/films/b.mp4", "http://cdn/exp=***/films/b.mp4" },
    { "http://cdn/a.mp4;session=b?c=d/e", "http://cdn/a.mp4;session=***" },
};

START_TEST(secrets_are_hidden_once)
{
    ck_assert_str_eq(keep(vf_hide_secrets(hidings[_i][0])), hidings[_i][1]);
    ck_assert_str_eq(keep(vf_hide_secrets(hidings[_i][1])), hidings[_i][1]);
}

static const char *const innocent[] = {
    "",
    "12:30@home.mp4",
    "token=1.mp4",
    "http://cam:8080/a@2x.mp4",
    "http://[::1]:80/tom&jerry@2x.mp4",
    "rtsp://cam/cam/realmonitor?channel=1&subtype=0: timed out",
    "http://cam/video.cgi?camera=2&resolution=640x480",
    "'http://cam/a'; did you mean --flow?",
};

START_TEST(other_text_is_kept)
{
    ck_assert_str_eq(keep(vf_hide_secrets(innocent[_i])), innocent[_i]);
}

static const char *any_of(test_random *random, const char *const *choices, size_t count)
{
    return choices[test_between(random, 0, (int)count - 1)];
}

#define ANY_OF(random, ...)                                                                        \
    any_of(random, (const char *const[]){ __VA_ARGS__ },                                           \
           sizeof((const char *const[]){ __VA_ARGS__ }) / sizeof(char *))

/* Z occurs in secrets and nowhere else. */
static const char *any_secret(test_random *random)
{
    return text_of("Z%sZ%sZ",
                   ANY_OF(random, "", "@", "/", "?", "#", ":", ";", "=", " ", "_", "%41"),
                   ANY_OF(random, "", "@", "/", "?", "#", ":", ";", "=", " ", "://"));
}

START_TEST(no_value_of_any_query_is_shown)
{
    test_random random = { 1 };
    for (int i = 0; i < 2000; i++) {
        const char *host = ANY_OF(&random, "cam", "cam:81", "[::1]:81");
        const char *url = text_of("http://%s%s%s", ANY_OF(&random, "", "me:Z@", "me:Z@Z@"), host,
                                  ANY_OF(&random, "?", "/a.cgi?", "/a b/c:d?", "/user=Z&"));
        for (int n = test_between(&random, 1, 4); n > 0; n--)
            url = text_of("%s%s=%s&", url, ANY_OF(&random, "loginpas", "pw", "X-Amz-Pass"),
                          any_secret(&random));
        const char *shown = keep(vf_hide_secrets(text_of("%schannel=7: why", url)));
        ck_assert_msg(!strchr(shown, 'Z') && strstr(shown, host) &&
                          strstr(shown, "&channel=7: why"),
                      "%s gives %s", url, shown);
        ck_assert_str_eq(keep(vf_hide_secrets(shown)), shown);
    }
}

/* Under a sanitizer, this also checks the size of the copy. */
START_TEST(any_text_keeps_what_precedes_its_first_url)
{
    test_random random = { 2 };
    for (int i = 0; i < 2000; i++) {
        const char *text = "a?b=c://";
        for (int n = test_between(&random, 0, 12); n > 0; n--)
            text =
                text_of("%s%s", text,
                        ANY_OF(&random, "://", "=", "&", "?", "@", ":", "/", ": ", "_", "ch", "["));
        ck_assert_int_eq(strncmp(keep(vf_hide_secrets(text)), text, 8), 0);
    }
}

START_TEST(a_tag_tells_queries_apart_and_ignores_passwords)
{
    const unsigned tag = vf_url_tag("http://h/live?id=m&token=1");
    ck_assert_uint_ne(tag, 0);
    ck_assert_uint_ne(tag, vf_url_tag("http://h/live?id=n&token=1"));
    ck_assert_uint_eq(tag, vf_url_tag("http://me:other@h/live?id=m&token=2"));
    ck_assert_uint_eq(vf_url_tag("http://h/live?channel=1&Password=2"), 0);
    ck_assert_uint_eq(vf_url_tag("what?.mp4"), 0);
}
END_TEST

TEST_CASE(secrets)
{
    tcase_add_test(tests, a_tag_tells_queries_apart_and_ignores_passwords);
    tcase_add_loop_test(tests, secrets_are_hidden_once, 0, sizeof hidings / sizeof *hidings);
    tcase_add_loop_test(tests, other_text_is_kept, 0, sizeof innocent / sizeof *innocent);
    tcase_add_test(tests, no_value_of_any_query_is_shown);
    tcase_add_test(tests, any_text_keeps_what_precedes_its_first_url);
}
