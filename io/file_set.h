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
/* Any threads may ask, while none adds. */
bool vf_file_set_holds(const vf_file_set *set, const struct stat *file);
void vf_file_set_free(vf_file_set *set);

#endif
