#include "io/input/image/pattern.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <libavutil/macros.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/array.h"
#include "io/ffmpeg/failure.h"
#include "io/input/image/header.h"
#include "io/name.h"

typedef struct {
    char folder[PATH_MAX]; /* empty, or with its closing slash */
    char before[NAME_MAX + 1], after[NAME_MAX + 1];
    int digits; /* at least */
} parts;

typedef struct {
    long long *items;
    int count;
} numbers;

/* Copies text up to its end or its first conversion, which is returned. */
static const char *copy_literal(const char *text, char *literal)
{
    for (; *text && (*text != '%' || text[1] == '%'); text += *text == '%' ? 2 : 1)
        *literal++ = *text;
    *literal = '\0';
    return text;
}

static bool parse(const char *pattern, parts *p)
{
    const char *file = vf_path_last(pattern);
    if (file - pattern >= PATH_MAX || strlen(file) > NAME_MAX)
        return false;
    snprintf(p->folder, sizeof p->folder, "%.*s", (int)(file - pattern), pattern);

    const char *conversion = copy_literal(file, p->before);
    if (!*conversion)
        return false;
    const size_t width = strspn(conversion + 1, "0123456789");
    p->digits = (int)strtol(conversion + 1, NULL, 10);
    return width <= 3 && conversion[1 + width] == 'd' &&
           !*copy_literal(conversion + 2 + width, p->after);
}

bool vf_is_pattern(const char *name)
{
    parts p;
    return vf_is_image_name(name) && parse(name, &p) && access(name, F_OK);
}

/* The number for which the pattern gives this very name, or -1. */
static long long number_in(const parts *p, const char *file)
{
    enum { MAX_DIGITS = 18 };
    const size_t before = strlen(p->before), around = before + strlen(p->after);
    if (strlen(file) <= around || strncmp(file, p->before, before) != 0)
        return -1;
    const int digits = (int)(strlen(file) - around);
    if (digits > MAX_DIGITS || digits < p->digits || strcmp(file + before + digits, p->after) != 0)
        return -1;
    if (digits > 1 && digits > p->digits && file[before] == '0')
        return -1;

    long long number = 0;
    for (const char *digit = file + before; digit < file + before + digits; digit++) {
        if (!isdigit((unsigned char)*digit))
            return -1;
        number = 10 * number + *digit - '0';
    }
    return number;
}

static int compare_numbers(const void *a, const void *b)
{
    const long long x = *(const long long *)a, y = *(const long long *)b;
    return (x > y) - (x < y);
}

static vf_status list_numbers(const parts *p, numbers *found, vf_error *err)
{
    DIR *folder = opendir(*p->folder ? p->folder : ".");
    if (!folder)
        return vf_fail(err, VF_ERR_INPUT, "cannot open its folder: %s", strerror(errno));
    bool fits = true;
    for (const struct dirent *entry; fits && (errno = 0, entry = readdir(folder));) {
        const long long number = number_in(p, entry->d_name);
        if (number >= 0)
            fits = VF_APPEND(found->items, found->count, number);
    }
    const int error = errno;
    closedir(folder);
    if (!fits)
        return vf_fail_memory(err);
    return error ? vf_fail(err, VF_ERR_INPUT, "cannot read its folder: %s", strerror(error))
                 : VF_OK;
}

/* Numbers such as 0, 10, 20 have no gap. */
static void find_gaps(numbers sorted, vf_numbered_files *files)
{
    long long step = LLONG_MAX;
    for (int i = 1; i < sorted.count; i++)
        step = FFMIN(step, sorted.items[i] - sorted.items[i - 1]);
    for (int i = 1; i < sorted.count; i++)
        if ((sorted.items[i] - sorted.items[i - 1]) / 2 >= step && !files->gaps++)
            files->first_missing = sorted.items[i - 1] + step;
}

static vf_status name_files(const parts *p, numbers found, vf_numbered_files *files, vf_error *err)
{
    if (!found.count)
        return vf_fail(err, VF_ERR_INPUT, "no file has this name or matches it as a pattern");
    qsort(found.items, (size_t)found.count, sizeof *found.items, compare_numbers);
    files->names = calloc((size_t)found.count, sizeof *files->names);
    if (!files->names)
        return vf_fail_memory(err);

    for (; files->count < found.count; files->count++)
        if (asprintf(&files->names[files->count], "%s%s%0*lld%s", p->folder, p->before, p->digits,
                     found.items[files->count], p->after) < 0)
            return vf_fail_memory(err);
    find_gaps(found, files);
    return VF_OK;
}

vf_status vf_pattern_expand(const char *pattern, vf_numbered_files *files, vf_error *err)
{
    parts p;
    if (!parse(pattern, &p))
        return vf_fail(err, VF_ERR_INPUT, "is not a numbered pattern");
    numbers found = { 0 };
    vf_status status = list_numbers(&p, &found, err);
    if (status == VF_OK)
        status = name_files(&p, found, files, err);
    free(found.items);
    return status;
}

void vf_numbered_files_free(vf_numbered_files *files)
{
    for (int i = 0; i < files->count; i++)
        free(files->names[i]);
    free(files->names);
}
