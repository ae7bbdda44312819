#include "io/secrets.h"

#include <libavutil/avstring.h>
#include <libavutil/crc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD_CHARACTERS DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz._-"

static const char HIDDEN[] = "***";
static const char PUBLIC_PARAMETERS[] =
    "cam,camera,ch,channel,chn,codec,fps,monitor,profile,resolution,src,"
    "stream,streamtype,subtype,track,trackid,videocodec";

/* Longer text is more likely a key. */
enum { LONGEST_NAME = 32, LONGEST_PUBLIC_VALUE = 16 };
enum { LONGEST_PORT = 5 };

typedef struct {
    const char *next;
    char *out;
} copier;

static void copy_to(copier *c, const char *end)
{
    c->out = mempcpy(c->out, c->next, (size_t)(end - c->next));
    c->next = end;
}

static void hide_to(copier *c, const char *end)
{
    c->out = stpcpy(c->out, HIDDEN);
    c->next = end;
}

/* In a message, a colon and a space follow the URL. */
static bool ends_url(const char *text)
{
    return !*text || av_strstart(text, ": ", NULL);
}

static const char *last_at_sign(const char *start, const char *end)
{
    return memrchr(start, '@', (size_t)(end - start));
}

static bool is_host(const char *start, const char *end)
{
    const char *rest =
        start + strspn(start, *start == '[' ? "[:" WORD_CHARACTERS : WORD_CHARACTERS);
    rest += *rest == ']';
    const size_t port = *rest == ':' ? strspn(rest + 1, DIGITS) : 0;
    return port <= LONGEST_PORT && rest + (port ? 1 + port : 0) == end;
}

/* Whether a position lies among the parameters. `path` is where the host ends. */
static bool is_in_parameters(const char *path, const char *position)
{
    return path + strcspn(path, *path == '/' ? "=?" : "=") < position;
}

/* The @ before the host, or NULL. People leave any character in a password unescaped, so that is
 * the last @, unless a valid host comes first and the last belongs to what follows it. */
static const char *end_of_credentials(const char *authority)
{
    const char *another = strstr(authority, "://");
    const char *last = last_at_sign(authority, another ? another : strchr(authority, '\0'));
    const char *path = authority + strcspn(authority, "/?#");
    if (!last || last < path)
        return last;
    const char *standard = last_at_sign(authority, path);
    if (!memchr(authority, ':', (size_t)(path - authority)))
        return standard;
    const bool has_host = is_host(standard ? standard + 1 : authority, path);
    return has_host && (is_in_parameters(path, last) || (!standard && *path == '/')) ? standard
                                                                                     : last;
}

/* A user's name without a password is mostly a token. */
static void copy_credentials(copier *c)
{
    const char *end = end_of_credentials(c->next);
    if (!end)
        return;
    const char *colon = memchr(c->next, ':', (size_t)(end - c->next));
    if (colon && colon + 1 < end)
        copy_to(c, colon + 1);
    hide_to(c, end);
}

/* Whether the text begins with one of the public parameters and its =. */
static bool is_public(const char *parameter)
{
    const size_t length = strspn(parameter, WORD_CHARACTERS);
    char name[LONGEST_NAME];
    av_strlcpy(name, parameter, length < sizeof name ? length + 1 : sizeof name);
    return parameter[length] == '=' && av_match_name(name, PUBLIC_PARAMETERS);
}

/* A typed password may hold a slash, and so may a query that begins within the parameter. */
static bool may_hold_slash(const char *parameter)
{
    static const char *const keywords[] = { "pas", "pw", "psw", "?", "#" };
    for (const char *c = parameter; *c && !strchr("/&", *c); c++)
        for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
            if (av_stristart(c, keywords[i], NULL))
                return true;
    return false;
}

/* Where a value in the path ends. Some cameras join parameters with _ or ; in place of &. */
static const char *end_of_path_value(const char *name, const char *value)
{
    const bool ends_at_slash = !may_hold_slash(name);
    const bool known_public = is_public(name);
    const char *end = value;
    while (!ends_url(end) && *end != '&' && (*end != '/' || !ends_at_slash) &&
           (*end != '?' || !known_public) && !(strchr("_;", *end) && is_public(end + 1)))
        end++;
    return end;
}

/* The name and its = have been copied. */
static void copy_value(copier *c, const char *name, const char *end)
{
    const size_t length = (size_t)(end - c->next);
    if (is_public(name) && length <= LONGEST_PUBLIC_VALUE &&
        strspn(c->next, WORD_CHARACTERS) >= length)
        copy_to(c, end);
    else
        hide_to(c, end);
}

/* Anything but NAME=VALUE may be a token, perhaps in base64 with = at its end. */
static void copy_parameter(copier *c, bool in_query)
{
    const char *name = c->next, *end = name;
    while (!ends_url(end) && *end != '&')
        end++;
    const size_t length = strspn(name, WORD_CHARACTERS);
    const char *value = name + length + 1;
    if (length <= LONGEST_NAME && name[length] == '=' && value < end && *value != '=') {
        copy_to(c, value);
        copy_value(c, name, in_query ? end : end_of_path_value(name, value));
    } else if (end > name) {
        hide_to(c, end);
    }
}

/* From after the :// up to the next URL. Nothing marks a URL's end for certain, so the words of a
 * message after it are treated as its path. */
static void copy_url(copier *c)
{
    enum { PATH, PATH_PARAMETERS, QUERY } part = PATH;
    copy_credentials(c);
    for (const char *name = c->next; *c->next && !av_strstart(c->next, "://", NULL);) {
        const char character = *c->next;
        copy_to(c, c->next + 1);
        if (character == '?' || character == '#')
            part = QUERY;
        if (part != PATH && strchr("?#&", character)) {
            copy_parameter(c, part == QUERY);
            name = c->next + 1;
        } else if (character == '=') {
            part = part == QUERY ? QUERY : PATH_PARAMETERS;
            copy_value(c, name, end_of_path_value(name, c->next));
            name = c->next + 1;
        } else if (strchr("/;&", character)) {
            name = c->next;
        }
    }
}

char *vf_hide_secrets(const char *text)
{
    char *copy = malloc(strlen(text) * sizeof HIDDEN + 1);
    if (!copy)
        return NULL;
    copier c = { text, copy };
    for (const char *mark; (mark = strstr(c.next, "://"));) {
        copy_to(&c, mark + strlen("://"));
        copy_url(&c);
    }
    memcpy(c.out, c.next, strlen(c.next) + 1);
    return copy;
}

unsigned vf_url_tag(const char *url)
{
    static const char *const keywords[] = { "pas",   "pw",   "psw", "key",
                                            "token", "auth", "sig", "secret" };
    uint32_t tag = 0;
    bool hides = false;
    for (const char *mark = strstr(url, "://") ? strchr(url, '?') : NULL; mark;
         mark = strchr(mark + 1, '&')) {
        char name[LONGEST_NAME];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(mark + 1, "=&"), mark + 1);
        bool is_secret = false;
        for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
            is_secret |= av_stristr(name, keywords[i]) != NULL;
        if (is_secret)
            continue;
        hides |= !is_public(mark + 1);
        tag = av_crc(av_crc_get_table(AV_CRC_16_CCITT), tag, (const uint8_t *)mark + 1,
                     strcspn(mark + 1, "&"));
    }
    return hides ? tag : 0;
}
