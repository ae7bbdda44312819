/* Paths as text. */
#ifndef VF_IO_PATH_H
#define VF_IO_PATH_H

#include <limits.h>

/* One that is too long is cut short, and still too long for the system. */
typedef struct {
    char text[PATH_MAX + NAME_MAX + 1];
} vf_path;

/* Of one entry of a directory. */
typedef struct {
    char text[NAME_MAX + 1];
} vf_name;

/* One that is too long is cut short. */
vf_name vf_name_of(const char *text);

/* With one slash between them, unless either is "". */
vf_path vf_path_in(const char *directory, const char *name);
/* Up to and with the last slash, or "." if there is none. */
vf_path vf_path_parent(const char *path);

/* The next two give what the caller frees, or NULL without memory. */

/* As vf_path_in(). */
char *vf_path_join(const char *directory, const char *name);

/* A trail is a path with no slash at either end and no part that is empty, "." or "..".
 * This one leads from the directory base to path, whose ".." never climbs above "/". */
char *vf_path_normalise(const char *base, const char *path);

/* The rest return parts of their argument. */

/* What follows directory in path: "" if they are equal, NULL if path lies elsewhere. */
const char *vf_path_below(const char *directory, const char *path);
/* From the last part's last dot, unless that is its first byte; otherwise "". */
const char *vf_path_extension(const char *path);

/* Like strcmp(), but runs of digits compare as numbers: 2 comes before 10. Knows no locale. */
int vf_natural_order(const char *a, const char *b);

#endif
