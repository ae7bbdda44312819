/* The jobs of a command, each with a folder of its own. io/listing/ finds them. */
#ifndef VF_IO_JOBS_H
#define VF_IO_JOBS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/date.h"

typedef struct {
    int index, count; /* index is below count */
} vf_shard;

typedef struct {
    const char *name; /* what users see: its file, its images' folder or its camera's name */
    const char *const *inputs; /* for vf_input_open */
    int input_count;
    const char *folder; /* below an output directory; "" is that directory itself */
    const char *error;  /* why the job cannot start, such as an unreadable directory, or NULL */

    /* With --join. */
    bool is_joined;    /* it is a video file, and so of a recording */
    bool follows;      /* it is the next file of the recording that the job before it is of */
    bool repeats_date; /* its container has the date of that recording's start, as chapters do */
    vf_date date;      /* of its first frame, by its name or its container */
} vf_listed_job;

enum { VF_MAX_SKIPPED_EXTENSIONS = 8 };

/* Files that could be footage, but are no jobs. Starts as zero. */
typedef struct {
    struct {
        const char *first; /* a path */
        size_t files;
    } extensions[VF_MAX_SKIPPED_EXTENSIONS];
    int count;
    size_t other_files; /* of yet more extensions */
} vf_skipped;

typedef struct {
    vf_listed_job *jobs; /* of this shard, in an order that depends only on the names */
    size_t count;
    size_t others; /* the other shards' jobs, which come next in `jobs` and have no folder */
    vf_shard shard;
    bool is_batch;      /* anything but one job that was named directly */
    vf_skipped skipped; /* set even if there is no job */
    struct vf_listing_storage *storage;
} vf_listing;

#endif
