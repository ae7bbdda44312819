#include "io/dates.h"

#include <ctype.h>
#include <libavutil/avstring.h>
#include <libavutil/dict.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "io/name.h"
#include "io/path.h"

enum { FIRST_YEAR = 1990, LAST_YEAR = 2099 };
enum { MINUTE = 60, HOUR = 60 * MINUTE };
/* Recorders put at most so many folders, such as the camera's and the hour's, below the day's. */
enum { MAX_FOLDERS_BELOW_DAY = 3 };

/* Each scanner moves the text on past what it has read. It may do so even if it fails. */

static bool scan_mark(const char **text, const char *marks)
{
    const bool found = **text && strchr(marks, **text);
    *text += found;
    return found;
}

static bool is_digit(const char *text)
{
    return isdigit((unsigned char)*text);
}

/* Returns how many there were. */
static int scan_digits(const char **text, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && is_digit(*text); count++)
        *value = 10 * *value + *(*text)++ - '0';
    return count;
}

static int scan_month(const char **text, int *month)
{
    static const char names[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (size_t i = 0; i < 12; i++)
        if (av_strncasecmp(*text, names + 3 * i, 3) == 0) {
            while (isalpha((unsigned char)**text))
                ++*text;
            *month = (int)i + 1;
            return 2;
        }
    return scan_digits(text, 2, month);
}

/* In an order such as "ymd". A month or a day has one digit only between marks. */
static bool scan_day_in_order(const char **text, const char *order, time_t *midnight)
{
    int year = 0, month = 0, day = 0;
    bool is_marked = true, is_short = false;
    for (const char *part = order; *part; part++) {
        if (part > order)
            is_marked &= scan_mark(text, "-_./ YM");
        const int digits = *part == 'y'   ? scan_digits(text, 4, &year)
                           : *part == 'm' ? scan_month(text, &month)
                                          : scan_digits(text, 2, &day);
        is_short |= digits < 2;
    }
    struct tm parts = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
    *midnight = timegm(&parts);
    return year >= FIRST_YEAR && year <= LAST_YEAR && parts.tm_mon == month - 1 &&
           parts.tm_mday == day && (is_marked || !is_short);
}

/* Fails for 05-06-2024, which is in May or in June. */
static bool scan_day(const char **text, vf_date *date)
{
    static const char *const orders[] = { "ymd", "dmy", "mdy" };
    const char *start = *text;
    *date = (vf_date){ 0 };
    for (int i = 0; i < 3; i++) {
        const char *rest = start;
        time_t midnight;
        if (!scan_day_in_order(&rest, orders[i], &midnight))
            continue;
        if (date->is_known && date->seconds != (double)midnight)
            return false;
        *date = (vf_date){ (double)midnight, .is_known = true };
        *text = rest;
    }
    return date->is_known;
}

/* Digits after a point, or three that follow the seconds at once. */
static double scan_fraction(const char **text)
{
    const size_t run = strspn(*text, "0123456789");
    const char *rest = *text;
    int value;
    if (run != 3 && !(scan_mark(&rest, ".") && is_digit(rest)))
        return 0;
    const int digits = scan_digits(&rest, 9, &value);
    if (run != 3 && av_strstart(rest, "g", NULL)) /* the extension .3gp */
        return 0;
    *text = rest;
    return value / pow(10, digits);
}

/* macOS puts a narrow no-break space before AM and PM. */
static void scan_half_of_day(const char **text, int *hour)
{
    const char *rest = *text;
    if (!av_strstart(rest, "\u202f", &rest))
        scan_mark(&rest, " _-");
    const bool is_pm = av_stristart(rest, "pm", &rest);
    if ((is_pm || av_stristart(rest, "am", &rest)) && !isalpha((unsigned char)*rest) &&
        *hour >= 1 && *hour <= 12) {
        *hour = *hour % 12 + 12 * is_pm;
        *text = rest;
    }
}

/* Four digits alone may be a count, so a time needs its seconds unless it has marks. */
static bool scan_time(const char **text, bool needs_seconds, vf_date *date)
{
    int hour, minute, second = 0;
    const int hour_digits = scan_digits(text, 2, &hour);
    const bool is_marked = scan_mark(text, "-_.:hH");
    if (hour_digits < (is_marked ? 1 : 2) || scan_digits(text, 2, &minute) < 2)
        return false;
    const char *rest = *text;
    const bool has_seconds =
        scan_mark(&rest, "-_.:mM") == is_marked && scan_digits(&rest, 2, &second) == 2;
    if (!has_seconds && (needs_seconds || !is_marked))
        return false;
    *text = has_seconds ? rest : *text;
    const double seconds = has_seconds ? second + scan_fraction(text) : 0;
    if (is_digit(*text))
        return false;
    scan_half_of_day(text, &hour);
    date->seconds += hour * HOUR + minute * MINUTE + seconds;
    return hour < 24 && minute < 60 && seconds < 60;
}

/* Outside ISO 8601, digits after a hyphen are more likely a count or the time of the end. */
static void scan_zone(const char **text, bool is_iso, vf_date *date)
{
    const char *rest = *text;
    const bool is_zulu = scan_mark(&rest, "Z");
    if (!is_zulu)
        scan_mark(&rest, " _");
    const bool is_named = av_strstart(rest, "UTC", &rest) || av_strstart(rest, "GMT", &rest);
    if ((is_zulu || is_named) && !isalpha((unsigned char)*rest)) {
        date->has_zone = true;
        *text = rest;
    }
    const int sign = *rest == '-' ? -1 : 1;
    int hours, minutes;
    if (is_zulu || !scan_mark(&rest, is_iso || is_named ? "+-" : "+"))
        return;
    const int digits = scan_digits(&rest, 2, &hours);
    scan_mark(&rest, ":");
    const int minute_digits = scan_digits(&rest, 2, &minutes);
    if (digits == 0 || (minute_digits < 2 && !is_named) || hours > 14 || minutes % 15 != 0 ||
        minutes > 45 || is_digit(rest))
        return;
    date->has_zone = true;
    date->zone = sign * (hours * HOUR + minutes * MINUTE);
    *text = rest;
}

bool vf_scan_date(const char **text, vf_date *date)
{
    if (!scan_day(text, date))
        return false;
    const bool is_iso = scan_mark(text, "T");
    *text += strspn(*text, "-_., ");
    av_strstart(*text, "at ", text);
    if (!scan_time(text, false, date))
        return false;
    scan_zone(text, is_iso, date);
    return true;
}

static bool begins_word(const char *text, const char *place)
{
    return place == text || !isalnum((unsigned char)place[-1]) ||
           (is_digit(place) && !is_digit(place - 1));
}

/* The nearest day among the folders, and what follows it there. */
static const char *find_day(const char *folders, vf_date *date)
{
    for (const char *place = folders + strlen(folders); place-- > folders;) {
        const char *rest = place;
        if (!begins_word(folders, place) || !scan_day(&rest, date))
            continue;
        int below = 0;
        for (const char *c = rest; *c; c++)
            below += *c == '/' && c[1];
        return below <= MAX_FOLDERS_BELOW_DAY ? rest : NULL;
    }
    return NULL;
}

/* As in 2024-05-17/14/camera/30.05.mp4 and 2024051714/30M05S.mp4. */
static bool add_hour_and_name(const char *after_day, const char *name, vf_date *date)
{
    int hour, minute, second;
    scan_mark(&after_day, "/D");
    if (scan_digits(&after_day, 3, &hour) != 2 || scan_digits(&name, 3, &minute) != 2 ||
        !scan_mark(&name, *after_day == '/' ? ".M" : "M") || scan_digits(&name, 3, &second) != 2)
        return false;
    date->seconds += hour * HOUR + minute * MINUTE + second;
    return hour < 24 && minute < 60 && second < 60;
}

/* Cameras' counts, as in GX010123 and clip_000012, look like times of day. */
static bool add_time_of_name(const char *name, bool is_in_day_folder, vf_date *date)
{
    const vf_date day = *date;
    for (const char *place = name; *place; place++) {
        const char *rest = place;
        if (place > name && (isalnum((unsigned char)place[-1]) || av_strstart(place, "000", NULL)))
            continue;
        *date = day;
        if (scan_time(&rest, place > name || !is_in_day_folder, date) &&
            !(rest - place == 5 && strchr(rest + (*rest != '\0'), '.')))
            return true;
    }
    return false;
}

static vf_date date_with_folders(const char *path)
{
    const vf_path parent = vf_path_parent(path);
    const char *name = vf_path_last(path);
    char real[PATH_MAX];
    vf_date day;
    const char *after_day = find_day(realpath(parent.text, real) ? real : parent.text, &day);
    if (!after_day)
        return (vf_date){ 0 };
    vf_date date = day;
    if (add_time_of_name(name, !after_day[strspn(after_day, "/")], &date))
        return date;
    return add_hour_and_name(after_day, name, &day) ? day : (vf_date){ 0 };
}

vf_named_date vf_date_in_name(const char *path)
{
    const char *name = vf_path_last(path);
    bool has_day = false;
    for (const char *place = name; *place; place++) {
        const char *rest = place;
        vf_date date;
        if (!begins_word(name, place))
            continue;
        if (vf_scan_date(&rest, &date)) {
            /* Pixel phones name their files in UTC. */
            date.has_zone |= av_strstart(name, "PXL_", NULL);
            return (vf_named_date){ date, place, rest };
        }
        has_day |= date.is_known;
    }
    return (vf_named_date){ has_day ? (vf_date){ 0 } : date_with_folders(path), name, name };
}

/* The first two keep the camera's zone, and creation_time is in UTC. */
vf_date vf_date_in_tags(const AVDictionary *tags)
{
    static const char *const keys[] = { "com.apple.quicktime.creationdate", "date",
                                        "creation_time" };
    for (int i = 0; i < 3; i++) {
        const AVDictionaryEntry *tag = av_dict_get(tags, keys[i], NULL, 0);
        const char *text = tag ? tag->value : "";
        vf_date date;
        if (vf_scan_date(&text, &date))
            return date;
    }
    return (vf_date){ 0 };
}
