/* A file format, which writes outputs of some types whatever analysis they come from. Each type has
 * a file of them, and files.c lists them. */
#ifndef VF_IO_WRITE_FORMAT_H
#define VF_IO_WRITE_FORMAT_H

#include <stdio.h>

#include "io/file.h"
#include "io/write/job.h"

/* What one file, piece or run of rows shows. */
typedef struct {
    const vf_write_job *job;
    const vf_result *result;
    vf_value value; /* an image has been drawn */
} vf_write_context;

typedef void vf_writer(vf_file *file, const vf_write_context *context);

/* One file that holds what would be a file for each frame: a header, then pieces of one size. */
typedef struct {
    size_t header_bytes;
    size_t (*piece_bytes)(const vf_write_job *job, const vf_output *output);
    void (*write_header)(vf_file *file, const vf_write_job *job, const vf_output *output,
                         int64_t pieces);
    vf_writer *write_piece;
} vf_stacking;

/* Text: the head, the rows with a joint between each two, and the tail. */
typedef struct {
    const char *head, *joint, *tail; /* without a head, the names of the output's columns */
    bool (*write_row)(FILE *out, const vf_write_context *context,
                      size_t row); /* false if it fails */
    bool streams; /* jobs can share standard output, so it has no joint and no tail */
} vf_table_format;

typedef struct {
    const char *name; /* in --NAME-format */
    unsigned types;   /* a bit for each vf_output_type */
    const char *extension;
    const char *stem, *suffix; /* in place of the output's stem, and after it; either may be NULL */
    bool is_usual;             /* for its types */

    /* The forms that it can take. */
    vf_writer *write;            /* a file for each frame, event or job */
    vf_writer *stream;           /* standard output */
    const vf_stacking *stacking; /* with --stack */
    const vf_table_format *table;
    bool is_video;

    /* Bytes for each sample: the fewest possible, and as on real footage. A format that can be
     * stacked leaves them 0, for its pieces tell. */
    double least, usual;
} vf_format;

/* Deflate shrinks by 1032 at most. */
#define VF_DEFLATED(bytes) ((bytes) / 1032.0)

static inline vf_size vf_written_size(const vf_write_context *context)
{
    return vf_output_size(context->value.output, context->result->geometry.size);
}

#endif
