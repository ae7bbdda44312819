/* The request that a listing is made from. */
#ifndef VF_IO_LISTING_REQUEST_H
#define VF_IO_LISTING_REQUEST_H

#include "core/settings.h"
#include "io/jobs.h"

/* Its strings must outlast the listing. */
typedef struct {
    const char *const *names; /* files, directories, patterns, URLs and "-" */
    int count;
    const char *from;   /* a file of more names, "-" for standard input, or NULL */
    bool nul_separated; /* those names end with NUL, not with a line break */
    const char *root;   /* folders follow the paths below this one; may be NULL */
    vf_shard shard;
    bool joins; /* the videos of each folder are one recording, which one shard gets */
    /* The directories that results go to, which are not searched. Any may be NULL. */
    const char *outputs[VF_MAX_ANALYSES];
} vf_listing_request;

#endif
