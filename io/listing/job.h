/* The request that a listing is made from, and one job of the listing. */
#ifndef VF_IO_LISTING_JOB_H
#define VF_IO_LISTING_JOB_H

#include <stdbool.h>

enum { VF_MAX_OUTPUTS = 8 };

typedef struct {
    int index, count; /* index is below count */
} vf_shard;

/* Its strings must outlast the listing. */
typedef struct {
    const char *const *names; /* files, directories, patterns, URLs and "-" */
    int count;
    const char *from;   /* a file of more names, "-" for standard input, or NULL */
    bool nul_separated; /* those names end with NUL, not with a line break */
    const char *root;   /* folders follow the paths below this one; may be NULL */
    vf_shard shard;
    /* The directories that results go to, which are not searched. Any may be NULL. */
    const char *outputs[VF_MAX_OUTPUTS];
} vf_listing_request;

typedef struct {
    const char *name;          /* what messages call the job: its file, or its images' folder */
    const char *const *inputs; /* for vf_input_open */
    int input_count;
    const char *folder; /* below an output directory; "" is that directory itself */
    const char *error;  /* why the job cannot start, such as an unreadable directory, or NULL */
} vf_listed_job;

#endif
