/* Paths as text. */
#ifndef VF_IO_PATH_H
#define VF_IO_PATH_H

#include <limits.h>

/* A path that is too long is truncated, but to a length that the system still rejects. */
typedef struct {
    char text[PATH_MAX + NAME_MAX + 1];
} vf_path;

/* The name of one directory entry. */
typedef struct {
    char text[NAME_MAX + 1];
} vf_name;

/* Truncates a name that is too long. */
vf_name vf_name_of(const char *text);

/* Joins the two with one slash, unless either is "". */
vf_path vf_path_in(const char *directory, const char *name);
/* The path up to and including its last slash, or "." if there is none. */
vf_path vf_path_parent(const char *path);

/* The next two return a string for the caller to free, or NULL without memory. */

/* As vf_path_in(). */
char *vf_path_join(const char *directory, const char *name);

/* Resolves path against the directory base, as text. The result is normalised: it has no slash at
 * either end and no part that is empty, "." or "..". A ".." never climbs above "/". */
char *vf_path_normalise(const char *base, const char *path);

/* The rest return parts of their argument. */

/* What follows directory in path: "" if they are equal, NULL if path lies elsewhere. */
const char *vf_path_below(const char *directory, const char *path);
/* From the last part's last dot, unless that is its first byte; otherwise "". */
const char *vf_path_extension(const char *path);

/* Like strcmp(), but runs of digits compare as numbers: 2 comes before 10. Ignores the locale. */
int vf_natural_order(const char *a, const char *b);

#endif
