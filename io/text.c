#include "io/text.h"

#include <csv.h>
#include <libavutil/avstring.h>
#include <stdlib.h>
#include <string.h>

#include "io/name.h"

/* Returns prefix and then raw as valid UTF-8, to be freed; NULL without memory. */
static char *valid_text(const char *prefix, const char *raw)
{
    static const char replacement[] = "\xef\xbf\xbd";
    const uint8_t *next = (const uint8_t *)raw, *end = next + strlen(raw);
    char *text = malloc(strlen(prefix) + strlen(raw) * strlen(replacement) + 1);
    if (!text)
        return NULL;
    char *out = stpcpy(text, prefix);
    while (next < end) {
        const uint8_t *start = next;
        int32_t code;
        if (av_utf8_decode(&code, &next, end, AV_UTF8_FLAG_ACCEPT_NON_CHARACTERS) >= 0) {
            out = mempcpy(out, start, (size_t)(next - start));
        } else {
            out = stpcpy(out, replacement);
            next = start + 1;
        }
    }
    *out = '\0';
    return text;
}

bool vf_is_utf8(const char *raw)
{
    int32_t code;
    for (const uint8_t *next = (const uint8_t *)raw, *end = next + strlen(raw); next < end;)
        if (av_utf8_decode(&code, &next, end, AV_UTF8_FLAG_ACCEPT_NON_CHARACTERS) < 0)
            return false;
    return true;
}

static char *public_text(const char *prefix, const char *raw)
{
    char *hidden = vf_hide_secrets(raw);
    char *text = hidden ? valid_text(prefix, hidden) : NULL;
    free(hidden);
    return text;
}

json_t *vf_json_text(const char *raw)
{
    char *text = public_text("", raw);
    json_t *string = json_string(text);
    free(text);
    return string;
}

static bool looks_like_formula(const char *text)
{
    const char first = text[strspn(text, " ")];
    return first && strchr("=+-@\t\r\n", first) && !vf_is_standard_stream(text);
}

bool vf_csv_text(FILE *out, const char *raw)
{
    char *text = public_text(looks_like_formula(raw) ? "'" : "", raw);
    const bool written = text && csv_fwrite(out, text, strlen(text)) == 0;
    free(text);
    return written;
}

const char *vf_text_of_cell(const char *cell)
{
    return *cell == '\'' && looks_like_formula(cell + 1) ? cell + 1 : cell;
}

bool vf_reorders_text(int32_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

char *vf_escape_controls(const char *text)
{
    char *copy = malloc(strlen(text) * strlen("\\u0000") + 1), *out = copy;
    if (!copy)
        return NULL;
    for (const uint8_t *next = (const uint8_t *)text, *end = next + strlen(text); next < end;) {
        const uint8_t *start = next;
        int32_t code;
        if (av_utf8_decode(&code, &next, end, AV_UTF8_FLAG_ACCEPT_ALL) < 0)
            continue;
        if ((code < ' ' && code != '\n') || (code >= 0x7f && code < 0xa0) || vf_reorders_text(code))
            out += sprintf(out, "\\u%04X", (unsigned)code);
        else
            out = mempcpy(out, start, (size_t)(next - start));
    }
    *out = '\0';
    return copy;
}

char *vf_close_memstream(FILE *out, char **text, bool whole)
{
    if (fclose(out) == 0 && whole)
        return *text;
    free(*text);
    return NULL;
}
