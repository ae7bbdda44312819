#include "io/path.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "io/name.h"
#include <stdio.h>

static const char *separator(const char *directory, const char *name)
{
    return *directory && *name && *vf_path_last(directory) ? "/" : "";
}

vf_name vf_name_of(const char *text)
{
    vf_name name;
    snprintf(name.text, sizeof name.text, "%s", text);
    return name;
}

vf_path vf_path_in(const char *directory, const char *name)
{
    vf_path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", directory, separator(directory, name), name);
    return path;
}

vf_path vf_path_parent(const char *path)
{
    const int length = (int)(vf_path_last(path) - path);
    vf_path parent;
    snprintf(parent.text, sizeof parent.text, "%.*s", length ? length : 1, length ? path : ".");
    return parent;
}

char *vf_path_join(const char *directory, const char *name)
{
    char *path;
    return asprintf(&path, "%s%s%s", directory, separator(directory, name), name) < 0 ? NULL : path;
}

char *vf_path_normalise(const char *base, const char *path)
{
    char *normal = vf_path_join(*path == '/' ? "" : base, path);
    if (!normal)
        return NULL;
    size_t length = 0;
    char *rest = normal;
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (strcmp(part, "..") == 0) {
            const char *slash = memrchr(normal, '/', length);
            length = slash ? (size_t)(slash - normal) : 0;
        } else if (*part && strcmp(part, ".") != 0) {
            const size_t size = strlen(part);
            if (length)
                normal[length++] = '/';
            memmove(normal + length, part, size);
            length += size;
        }
    }
    normal[length] = '\0';
    return normal;
}

const char *vf_path_below(const char *directory, const char *path)
{
    const size_t length = strlen(directory);
    if (strncmp(directory, path, length) != 0)
        return NULL;
    if (!length || !path[length] || directory[length - 1] == '/')
        return path + length;
    return path[length] == '/' ? path + length + 1 : NULL;
}

const char *vf_path_extension(const char *path)
{
    const char *last = vf_path_last(path), *dot = strrchr(last, '.');
    return dot && dot != last ? dot : strchr(last, '\0');
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Steps over leading zeros, and counts the digits that remain. */
static size_t significant_digits(const char **text)
{
    while (**text == '0')
        ++*text;
    size_t count = 0;
    while (is_digit((*text)[count]))
        count++;
    return count;
}

static int compare_by_value(const char *a, const char *b)
{
    while (*a || *b) {
        size_t length = 1;
        if (is_digit(*a) && is_digit(*b)) {
            length = significant_digits(&a);
            const size_t other = significant_digits(&b);
            if (length != other)
                return length < other ? -1 : 1;
        }
        for (; length; length--, a++, b++)
            if (*a != *b)
                return (unsigned char)*a - (unsigned char)*b;
    }
    return 0;
}

int vf_natural_order(const char *a, const char *b)
{
    const int order = compare_by_value(a, b);
    return order ? order : strcmp(a, b);
}
