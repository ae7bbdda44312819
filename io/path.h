/* Paths as text. What these functions return is the caller's to free, or NULL with errno set. */
#ifndef VF_IO_PATH_H
#define VF_IO_PATH_H

#include <stddef.h>

/* With one slash between them, unless the directory is "". */
char *vf_path_join(const char *directory, const char *name);

/* A trail is a path with no slash at either end and no part that is empty, "." or "..".
 * This one leads from the directory base to path, whose ".." never climbs above "/". */
char *vf_trail_of(const char *base, const char *path);

/* The rest return parts of their argument. */

/* What follows directory in path: "" if they are equal, NULL if path lies elsewhere. */
const char *vf_path_below(const char *directory, const char *path);
/* From the last part's last dot, unless that is its first byte; otherwise "". */
const char *vf_path_extension(const char *path);

/* Like strcmp(), but runs of digits compare as numbers: 2 comes before 10. Knows no locale. */
int vf_natural_order(const char *a, const char *b);

#endif
