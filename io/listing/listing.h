/* Turns what the user named into jobs, each with a folder of its own. */
#ifndef VF_IO_LISTING_LISTING_H
#define VF_IO_LISTING_LISTING_H

#include <stdbool.h>
#include <stddef.h>

#include "core/status.h"
#include "io/listing/skipped.h"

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

typedef struct {
    vf_listed_job *jobs; /* of this shard, in an order that depends only on the names */
    size_t count;
    size_t others; /* the jobs of the other shards, which follow those, and have no folder */
    vf_shard shard;
    bool is_batch;      /* anything but one job that was named directly */
    vf_skipped skipped; /* also where there is no job */
    struct vf_listing_storage *storage;
} vf_listing;

/* Fails with VF_ERR_USAGE if the request makes no sense, and with VF_ERR_INPUT if the list cannot
 * be read or there is no job in any shard; the message names the file. The listing needs
 * vf_listing_free() even then. */
vf_status vf_listing_make(const vf_listing_request *request, vf_listing *listing, vf_error *err);
void vf_listing_free(vf_listing *listing);

#endif
