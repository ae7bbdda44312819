#include "io/cameras.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "io/dates.h"
#include "io/name.h"
#include "io/path.h"

#define DIGITS "0123456789"
#define MARKS "-_. "
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Cameras of one recorder begin their files within so many seconds of each other. */
static const double SAME_START = 2;

enum { DIGITS_OF_DATE = 10, MOST_NUMBERS = 4 };

/* Which folders a camera's path leaves out. */
typedef enum { OMIT_NOTHING, OMIT_DAYS, OMIT_HOURS } omission;

/* What of a file's name may be the camera's, besides its date. Numbers of three digits or more may
 * count files or tell the time of the end, but before the date also be those of cam101. */
typedef enum { ALL_BUT_DATE, ALL_BUT_LATER_NUMBERS, ALL_BUT_NUMBERS, BEFORE_DATE } name_part;

typedef struct {
    vf_camera_file *file;
    vf_named_date named;
    omission omits;
    vf_name name;
} entry;

/* Whether one of the name's numbers is a year, or begins or ends with one as 20240517 does. */
static bool has_year(const char *name)
{
    for (size_t digits; *(name += strcspn(name, DIGITS)); name += digits) {
        digits = strspn(name, DIGITS);
        const bool begins = !strncmp(name, "19", 2) || !strncmp(name, "20", 2);
        if (digits >= 4 && digits % 2 == 0 &&
            (begins || (digits == 8 && !strncmp(name + 4, "20", 2))))
            return true;
    }
    return false;
}

/* `fields` counts the folders of the date so far, where 3 stands for a whole one. A single digit
 * after that is more likely a channel than an hour. */
static bool is_date(const char *name, omission omits, int *fields)
{
    const size_t length = strlen(name), digits = strspn(name, DIGITS);
    if (omits == OMIT_NOTHING || !digits || strspn(name, DIGITS "-_. T") != length)
        return false;
    if (has_year(name)) {
        *fields = length == 4 ? 1 : length <= 7 ? 2 : 3;
        return true;
    }
    const bool fits = *fields >= 3 ? length == 2 && omits == OMIT_HOURS
                                   : *fields > 0 && (length <= 2 || length == 5);
    *fields += fits;
    return fits;
}

/* To be freed; NULL without memory. */
static char *folder_of(const char *path, omission omits)
{
    char *camera = strdup(path), *out = camera;
    if (!camera)
        return NULL;
    if (strstr(camera, "://")) /* a query may have slashes */
        camera[strcspn(camera, "?#")] = '\0';
    int fields = 0;
    for (char *name = camera, *slash; (slash = strchr(name, '/')); name = slash + 1) {
        *slash = '\0';
        if (is_date(name, omits, &fields))
            continue;
        memmove(out, name, (size_t)(slash - name));
        out += slash - name;
        *out++ = '/';
    }
    out[out > camera ? -1 : 0] = '\0';
    return camera;
}

/* What stands for the date in a name that has none: a long series of numbers, as in a date that
 * could be read in two ways, or else the number so many before the last. */
static vf_named_date count_in(const char *path, int from_last)
{
    const char *name = vf_path_last(path), *end = vf_path_extension(path);
    for (const char *c = name; c < end; c++) {
        if (!isdigit((unsigned char)*c) || (c > name && isalnum((unsigned char)c[-1])))
            continue;
        const char *after = c;
        int digits = 0;
        for (; after < end && strchr(DIGITS MARKS, *after); after++)
            digits += isdigit((unsigned char)*after) != 0;
        if (digits >= DIGITS_OF_DATE)
            return (vf_named_date){ .first = c, after };
    }
    for (const char *c = end; c-- > name;)
        if (isdigit((unsigned char)*c) && (c == name || !isdigit((unsigned char)c[-1])) &&
            from_last-- == 0)
            return (vf_named_date){ .first = c, c + strspn(c, DIGITS) };
    return (vf_named_date){ .first = name, name };
}

/* A URL has none, since its query may follow. */
static vf_name name_of(const entry *e, name_part part)
{
    vf_name name = { "" };
    size_t length = 0;
    const char *c = vf_path_last(e->file->path);
    const char *end = part == BEFORE_DATE ? e->named.first : vf_path_extension(c);
    if (strstr(e->file->path, "://"))
        return name;
    while (c < end && length < NAME_MAX) {
        const size_t digits = strspn(c, DIGITS);
        const bool is_before = c < e->named.first;
        if (!is_before && c < e->named.end)
            c = e->named.end;
        else if (digits >= 3 && part != ALL_BUT_DATE && (!is_before || part == ALL_BUT_NUMBERS))
            c += digits;
        else if (strchr(MARKS, *c) && (length == 0 || strchr(MARKS, name.text[length - 1])))
            c++;
        else
            name.text[length++] = *c++;
    }
    if (length > 0 && strchr(MARKS, name.text[length - 1]))
        name.text[length - 1] = '\0';
    return name;
}

typedef int comparison(const void *left, const void *right);

static int by_camera(const void *left, const void *right)
{
    return strcmp(((const entry *)left)->file->camera, ((const entry *)right)->file->camera);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const entry *)left)->name.text, ((const entry *)right)->name.text);
}

static int by_real_folder(const void *left, const void *right)
{
    const char *a = ((const entry *)left)->file->path, *b = ((const entry *)right)->file->path;
    const ptrdiff_t length = vf_path_last(a) - a, other = vf_path_last(b) - b;
    return length != other ? COMPARE(length, other) : strncmp(a, b, (size_t)length);
}

static double time_of(const entry *e)
{
    return e->file->date.is_known ? e->file->date.seconds - e->file->date.zone : -INFINITY;
}

static int by_time(const void *left, const void *right)
{
    const double a = time_of(left), b = time_of(right);
    return a != b ? COMPARE(a, b) : by_real_folder(left, right);
}

static size_t run_length(const entry *first, const entry *end, comparison *compare)
{
    const entry *e = first + 1;
    while (e < end && compare(first, e) == 0)
        e++;
    return (size_t)(e - first);
}

/* Sorts by one comparison, and counts the runs of files that are equal by another. */
static size_t count_runs(entry *files, size_t count, comparison *order, comparison *compare)
{
    qsort(files, count, sizeof *files, order);
    size_t runs = 0;
    for (const entry *e = files; e < files + count; e += run_length(e, files + count, compare))
        runs++;
    return runs;
}

/* Folders of hours follow each other in time. Those of channels, named 01 and 02 too, do not. */
static bool folders_take_turns(entry *files, size_t count)
{
    const size_t folders = count_runs(files, count, by_real_folder, by_real_folder);
    return count_runs(files, count, by_time, by_real_folder) > folders;
}

static bool some_begin_together(entry *files, size_t count)
{
    qsort(files, count, sizeof *files, by_time);
    for (const entry *e = files + 1; e < files + count; e++)
        if (e[-1].named.date.is_known && e->named.date.is_known &&
            time_of(e) - time_of(e - 1) < SAME_START)
            return true;
    return false;
}

/* Returns how many different ones there are. */
static size_t set_names(entry *files, size_t count, name_part part)
{
    for (entry *e = files; e < files + count; e++)
        e->name = name_of(e, part);
    return count_runs(files, count, by_name, by_name);
}

/* Returns the length of all their text. */
static ptrdiff_t set_counts(entry *files, size_t count, int from_last)
{
    ptrdiff_t length = 0;
    for (entry *e = files; e < files + count; e++)
        if (!e->named.date.is_known) {
            e->named = count_in(e->file->path, from_last);
            length += e->named.end - e->named.first;
        }
    return length;
}

/* The number that counts files is the one that varies most, or else the longest. */
static void find_counts(entry *files, size_t count)
{
    int best = 0;
    size_t fewest = SIZE_MAX;
    ptrdiff_t longest = 0, length;
    for (int i = 0; i < MOST_NUMBERS && (length = set_counts(files, count, i)) > 0; i++) {
        const size_t names = set_names(files, count, ALL_BUT_DATE);
        if (names < fewest || (names == fewest && length > longest)) {
            best = i;
            fewest = names;
            longest = length;
        }
    }
    set_counts(files, count, best);
}

/* Names that mostly differ, as serial numbers and checksums do, are not those of cameras, unless
 * their files were recorded side by side. */
static bool find_names(entry *files, size_t count)
{
    find_counts(files, count);
    for (name_part part = ALL_BUT_LATER_NUMBERS; part <= BEFORE_DATE; part++) {
        const size_t names = set_names(files, count, part);
        if (names > 1 && 2 * names <= count)
            return true;
    }
    return some_begin_together(files, count) && set_names(files, count, ALL_BUT_LATER_NUMBERS) > 1;
}

static bool set_camera(vf_camera_file *file, char *camera)
{
    free(file->camera);
    file->camera = camera;
    return camera;
}

/* Leaves the files in the order of their folders. False without memory. */
static bool find_folders(entry *files, size_t count)
{
    const entry *end = files + count;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (entry *e = files; e < end; e++)
            if (!set_camera(e->file, folder_of(e->file->path, e->omits)))
                return false;
        qsort(files, count, sizeof *files, by_camera);
        for (size_t first = 0, own; first < count; first += own) {
            own = run_length(files + first, end, by_camera);
            if (!folders_take_turns(files + first, own))
                continue;
            for (entry *e = files + first; e < files + first + own; e++)
                if (e->omits > OMIT_NOTHING) {
                    e->omits--;
                    has_changed = true;
                }
        }
    }
    return true;
}

static bool add_names(entry *files, size_t count)
{
    for (size_t first = 0, own; first < count; first += own) {
        own = run_length(files + first, files + count, by_camera);
        if (!find_names(files + first, own))
            continue;
        for (const entry *e = files + first; e < files + first + own; e++)
            if (!set_camera(e->file, vf_path_join(e->file->camera, e->name.text)))
                return false;
    }
    return true;
}

vf_status vf_find_cameras(vf_camera_file *files, size_t count, vf_error *err)
{
    entry *entries = calloc(count + 1, sizeof *entries);
    if (!entries)
        return vf_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        entries[i] = (entry){ &files[i], vf_date_in_name(files[i].path),
                              .omits = files[i].date.is_known ? OMIT_HOURS : OMIT_NOTHING };
    const bool is_done = find_folders(entries, count) && add_names(entries, count);
    free(entries);
    return is_done ? VF_OK : vf_fail_memory(err);
}
