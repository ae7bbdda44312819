/* The identity of an input: what tells it from other inputs, and one state of it from the next. */
#ifndef VF_IO_STORE_IDENTITY_H
#define VF_IO_STORE_IDENTITY_H

#include <jansson.h>
#include <time.h>

#include "core/graph/source.h"
#include "io/input/image/pattern.h"

typedef struct {
    char text[33];
} vf_digest;

typedef struct {
    const char *name;
    char *path; /* absolute and without links, or else the name as outputs show it */
    bool is_regular;
    off_t size;
    struct timespec modified;
} vf_input_file;

typedef enum {
    VF_INPUT_FILES,   /* regular files, all of them there */
    VF_INPUT_MISSING, /* not accessible just now */
    VF_INPUT_URL,     /* a download, or not yet known to be live */
    VF_INPUT_LIVE,
} vf_input_type;

typedef struct {
    char *name;   /* the job's name, without secrets */
    unsigned tag; /* see vf_url_tag() */
    vf_input_type type;
    vf_input_file *files;
    int count;
    vf_numbered_files numbered; /* holds the names that a pattern gives */
    vf_digest fingerprint;      /* of VF_INPUT_FILES, and otherwise empty */
} vf_identity;

/* Looks at a job's inputs without opening them. Their names must outlast the identity, which is to
 * be freed even after a failure, as one that is all zero may be. */
vf_status vf_identity_read(vf_identity *identity, const char *name, const char *const *inputs,
                           int count, vf_error *err);
/* Adds what only opening a URL can tell. */
void vf_identity_refine(vf_identity *identity, const vf_source *source);
void vf_identity_free(vf_identity *identity);

/* A new object with the members by which a record names its input; NULL without memory. */
json_t *vf_identity_json(const vf_identity *identity);
/* A new array of all its files, for vflow.json; NULL without memory. */
json_t *vf_identity_files_json(const vf_identity *identity);

/* Whether the record is of this input, which may have been edited or moved since: most of the files
 * in its `sample` are among the input's, or it has the same name and fingerprint. */
bool vf_identity_matches(const vf_identity *identity, const json_t *record);
/* Whether the input is regular files, with the sizes and times that they had for the record. */
bool vf_is_unchanged(const vf_identity *identity, const json_t *record);

/* A record's `sample` holds such digests of some of the input's paths. */
vf_digest vf_digest_of(const char *text);
/* A digest of each file's size, time and name, which is cut to its last part unless `whole_names`
 * is set. */
vf_digest vf_fingerprint(const vf_input_file *files, int count, bool whole_names);

#endif
