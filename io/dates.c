#include "io/dates.h"

#include <ctype.h>
#include <dirent.h>
#include <libavutil/avstring.h>
#include <libavutil/dict.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "io/name.h"
#include "io/path.h"

enum { FIRST_YEAR = 1990, LAST_YEAR = 2099 };
enum { MINUTE = 60, HOUR = 60 * MINUTE };
/* Recorders put at most so many folders, such as the camera's and the hour's, below the day's. */
enum { MAX_FOLDERS_BELOW_DAY = 3 };

enum { ORDERS = 3 };
static const char *const orders[ORDERS] = { "ymd", "dmy", "mdy" };

#define DIGITS "0123456789"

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

/* In an order such as "ymd". A month or a day has one digit only between marks. Numbers that unlike
 * marks set apart, as in 10.0.1.20_2024-05-17, do not belong together. */
static bool scan_day_in_order(const char **text, const char *order, time_t *midnight)
{
    int year = 0, month = 0, day = 0;
    bool is_marked = true, is_short = false, has_word = false;
    int marks[3] = { 0 };
    for (int i = 0; i < 3; i++) {
        if (i > 0) {
            *text += av_strstart(*text, ", ", NULL);
            marks[i] = strspn(*text, "-_. ") ? (unsigned char)**text : 0;
            is_marked &= scan_mark(text, "-_./ YM");
        }
        has_word |= !is_digit(*text);
        const int digits = order[i] == 'y'   ? scan_digits(text, 4, &year)
                           : order[i] == 'm' ? scan_month(text, &month)
                                             : scan_digits(text, 2, &day);
        is_short |= digits < 2;
    }
    struct tm parts = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
    *midnight = timegm(&parts);
    return year >= FIRST_YEAR && year <= LAST_YEAR && parts.tm_mon == month - 1 &&
           parts.tm_mday == day && (is_marked || !is_short) &&
           (has_word || !marks[1] || !marks[2] || marks[1] == marks[2]);
}

/* Fails for 05-06-2024, which is in May or in June. */
static bool scan_day(const char **text, vf_date *date)
{
    const char *start = *text;
    *date = (vf_date){ 0 };
    for (int i = 0; i < ORDERS; i++) {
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
    const size_t run = strspn(*text, DIGITS);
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
    const char same_mark[] = { **text, '\0' };
    const bool is_marked = scan_mark(text, "-_.:hH");
    if (hour_digits < (is_marked ? 1 : 2) || scan_digits(text, 2, &minute) < 2)
        return false;
    const char *rest = *text;
    const bool has_seconds =
        (!is_marked || scan_mark(&rest, strchr("hH", *same_mark) ? "mM" : same_mark)) &&
        scan_digits(&rest, 2, &second) == 2;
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

static bool scan_date(const char **text, bool needs_seconds, vf_date *date)
{
    if (!scan_day(text, date))
        return false;
    const bool is_iso = scan_mark(text, "T");
    *text += strspn(*text, "-_., ");
    av_strstart(*text, "at ", text);
    if (!scan_time(text, needs_seconds, date))
        return false;
    scan_zone(text, is_iso, date);
    return true;
}

bool vf_scan_date(const char **text, vf_date *date)
{
    return scan_date(text, false, date);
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

/* The length of a time with seconds at that place, or 0. */
static size_t time_length(const char *place)
{
    const char *rest = place;
    return scan_time(&rest, true, &(vf_date){ 0 }) ? (size_t)(rest - place) : 0;
}

/* Whether the minutes could be the hour of a time, as in ch_1_14_30_05 and 01_14-30-05. Those of a
 * start that its end follows cannot. */
static bool hides_time(const char *place, const char *end)
{
    const size_t hour = strspn(place, DIGITS);
    return hour <= 2 && time_length(place + hour + 1) && !(*end && time_length(end + 1));
}

/* As 240517 and 17-05-24 do, before the time. */
static bool repeats_day(const char *place, const char *end, vf_date day)
{
    char digits[7] = "";
    for (size_t count = 0; place < end && count < 6; place++)
        if (is_digit(place))
            digits[count++] = *place;
    return *end && time_length(end + 1) &&
           strstr(vf_date_format(day, "%y%m%d %d%m%y %m%d%y").text, digits);
}

static bool has_other_number(const char *path, const char *place)
{
    const char *name = vf_path_last(path);
    const size_t before = (size_t)(place - name);
    DIR *folder = opendir(vf_path_parent(path).text);
    bool found = false;
    for (const struct dirent *entry; folder && !found && (entry = readdir(folder));)
        found = strncmp(entry->d_name, name, before) == 0 && time_length(entry->d_name + before) &&
                strncmp(entry->d_name + before, place, 6) != 0;
    if (folder)
        closedir(folder);
    return found;
}

/* Counts such as clip_000012 look like times after midnight. The folder's other files tell them
 * apart, since counts rise by one. */
static bool may_be_count(const char *path, const char *place)
{
    int number;
    const char *rest = place;
    if (!av_strstart(place, "00", NULL) || scan_digits(&rest, 6, &number) < 6)
        return false;
    for (int other = number - 1; other <= number + 1; other += 2) {
        vf_path next;
        snprintf(next.text, sizeof next.text, "%.*s%06d%s", (int)(place - path), path, other, rest);
        if (access(next.text, F_OK) == 0)
            return true;
    }
    return place > vf_path_last(path) && place[2] == '0' && !has_other_number(path, place);
}

/* Digits that follow a letter, as in GX010123, are a count. */
static vf_named_date time_of_name(const char *path, bool is_in_day_folder, vf_date day)
{
    const char *name = vf_path_last(path);
    for (const char *place = name; *place; place++) {
        const char *rest = place;
        vf_date date = day;
        if ((place > name && isalnum((unsigned char)place[-1])) ||
            !scan_time(&rest, place > name || !is_in_day_folder, &date))
            continue;
        const bool has_seconds = time_length(place);
        if (repeats_day(place, rest, day))
            place = rest;
        else if ((place > name && hides_time(place, rest)) || may_be_count(path, place))
            break;
        else if (has_seconds || !(hides_time(place, rest) || strchr(rest + (*rest != '\0'), '.')))
            return (vf_named_date){ date, place, rest };
    }
    return (vf_named_date){ .first = name, name };
}

/* A day that could be read in two ways must be the folder's in one of them. */
static bool has_other_day(const char *name, vf_date day)
{
    bool has_day = false;
    for (const char *place = name; *place; place++)
        for (int i = 0; i < ORDERS && begins_word(name, place); i++) {
            time_t midnight;
            if (!scan_day_in_order(&(const char *){ place }, orders[i], &midnight))
                continue;
            if ((double)midnight == day.seconds)
                return false;
            has_day = true;
        }
    return has_day;
}

static vf_named_date date_with_folders(const char *path)
{
    const vf_path parent = vf_path_parent(path);
    const char *name = vf_path_last(path);
    char real[PATH_MAX];
    vf_date day;
    const char *after_day = find_day(realpath(parent.text, real) ? real : parent.text, &day);
    if (!after_day || has_other_day(name, day))
        return (vf_named_date){ .first = name, name };
    const vf_named_date named = time_of_name(path, !after_day[strspn(after_day, "/")], day);
    if (named.date.is_known || !add_hour_and_name(after_day, name, &day))
        return named;
    return (vf_named_date){ day, name, name + strlen("30.05") };
}

/* The first day in the name that a time follows, from a place on. */
static vf_named_date find_date(const char *name, const char *place, bool needs_seconds)
{
    for (; *place; place++) {
        const char *rest = place;
        vf_date date;
        if (begins_word(name, place) && scan_date(&rest, needs_seconds, &date))
            return (vf_named_date){ date, place, rest };
    }
    return (vf_named_date){ .first = place, place };
}

/* The first day in the name, or with `order` the first that is written so. */
static vf_named_date find_day_in_name(const char *name, const char *order)
{
    for (const char *place = name; *place; place++) {
        const char *rest = place;
        vf_date day;
        if (begins_word(name, place) && scan_day(&rest, &day) &&
            (!order || scan_day_in_order(&(const char *){ place }, order, &(time_t){ 0 })))
            return (vf_named_date){ day, place, rest };
    }
    return (vf_named_date){ .first = name, name };
}

/* As in 14-30-05_2024-05-17 and 2024-05-17_ch1_14-30-05, where only its marks make a time of it.
 * Points may be those of an address. */
static vf_named_date date_in_two_parts(const char *name)
{
    const vf_named_date day = find_day_in_name(name, "ymd");
    for (const char *place = name; day.date.is_known && *place; place++) {
        const char *rest = place;
        vf_date date = day.date;
        if (!begins_word(name, place) || strspn(place, DIGITS) != 2 || place[2] == '.' ||
            !scan_time(&rest, true, &date) || (place < day.end && rest > day.first))
            continue;
        if (hides_time(place, rest))
            break;
        return (vf_named_date){ date, place, rest };
    }
    return (vf_named_date){ .first = name, name };
}

vf_named_date vf_date_in_name(const char *path)
{
    const char *name = vf_path_last(path);
    const vf_named_date none = { .first = name, name };
    if (!find_day_in_name(name, NULL).date.is_known)
        return date_with_folders(path);
    vf_named_date named = find_date(name, name, true);
    if (named.date.is_known) {
        /* In cam_01_01_2024_05_17_14_30_05 the year may end one day or begin another. */
        const vf_named_date other = find_date(name, named.first + 1, true);
        if (other.first < named.end && other.date.seconds != named.date.seconds)
            return none;
    }
    if (!named.date.is_known)
        named = date_in_two_parts(name);
    if (!named.date.is_known)
        named = find_date(name, name, false);
    /* Pixel phones name their files in UTC. */
    named.date.has_zone |= av_strstart(name, "PXL_", NULL);
    return named.date.is_known ? named : none;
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
