/* A set of files, keyed by device and inode so that any path to a file finds it. */
#ifndef VF_IO_FILE_SET_H
#define VF_IO_FILE_SET_H

#include <stdbool.h>
#include <sys/stat.h>

/* Starts as zero. */
typedef struct {
    void *tree;
} vf_file_set;

/* False without memory. */
bool vf_file_set_add(vf_file_set *set, const struct stat *file);
/* Adds a name in a directory, so that two links to one file count as two. The name must outlast the
 * set. Sets *is_new unless it was there already. False without memory. */
bool vf_file_set_add_entry(vf_file_set *set, const struct stat *directory, const char *name,
                           bool *is_new);
/* Any threads may ask, while none adds. */
bool vf_file_set_holds(const vf_file_set *set, const struct stat *file);
void vf_file_set_free(vf_file_set *set);

#endif
