/* The kinds of file that a job can write. */
#ifndef VF_IO_WRITE_FILES_H
#define VF_IO_WRITE_FILES_H

#include <stdio.h>

#include "io/file.h"
#include "io/store/series.h"
#include "io/write/job.h"

/* What one file, piece or run of rows shows. */
typedef struct {
    const vf_write_job *job;
    const vf_result *result;
    vf_direction direction;
    const uint8_t *drawing; /* for a kind that has layers: r, g, b for each pixel */
} vf_write_context;

typedef void vf_writer(vf_file *file, const vf_write_context *subject);

/* One file that holds what would be a file for each frame: a header, then pieces of one size. */
typedef struct {
    size_t header_bytes;
    size_t (*piece_bytes)(const vf_write_job *job);
    void (*write_header)(vf_file *file, const vf_write_job *job, int64_t pieces);
    vf_writer *write_piece;
} vf_stacking;

/* Text: the head, the rows with a joint between each two, and the tail. */
typedef struct {
    const char *head, *joint, *tail;
    size_t (*count_rows)(const vf_result *result);
    bool (*write_row)(FILE *out, const vf_write_context *subject,
                      size_t row); /* false if it fails */
    bool streams; /* jobs can share standard output, so it has no joint and no tail */
} vf_table_format;

/* What a kind shows. sinks.c writes those that show frames, and events.c the last two. */
typedef enum {
    VF_PAIRS,
    VF_ALL_FRAMES,
    VF_FRAMES_WITH_DETECTIONS,
    VF_EVENTS,
    VF_WHOLE_JOB
} vf_coverage;

typedef struct {
    vf_destination to;
    unsigned format; /* the bit that asks for it; 0 for --occlusion and rejected.csv */
    const char *stem[VF_DIRECTIONS]; /* NULL where the direction has no such file */
    const char *extension;
    vf_coverage covers;
    unsigned products[VF_DIRECTIONS];          /* that the writers read */
    unsigned streamed_products[VF_DIRECTIONS]; /* in their place for a stream, if they differ */
    bool is_video;
    bool has_common_name; /* people give such names to files of their own */
    unsigned (*layers)(const vf_settings *settings); /* that are drawn for the writers; optional */

    /* The forms that it can take, if it is no video. */
    vf_writer *write;            /* a file for each frame */
    vf_writer *stream;           /* standard output */
    const vf_stacking *stacking; /* with --stack */
    const vf_table_format *table;

    /* Bytes for each pixel: the fewest possible, and as on real footage. A kind that can be
     * stacked leaves them 0, for its pieces tell. */
    double least, usual;
} vf_kind;

typedef struct {
    const vf_kind *kind;
    vf_direction direction;
} vf_choice;

typedef struct {
    vf_choice items[VF_MAX_SINKS];
    int count; /* leaves room for four more sinks */
} vf_choices;

/* What the settings ask for, by destination. */
vf_choices vf_choose_kinds(const vf_write_settings *settings);
vf_choices vf_all_kinds(void);

/* The name of its files in a job's folder. */
vf_pattern vf_choice_pattern(vf_choice choice, bool stack);
/* The VF_PRODUCT_ bits that it takes to write them. */
unsigned vf_choice_products(vf_choice choice, const vf_write_settings *output,
                            const vf_settings *settings);

static inline bool vf_kind_shows_frames(const vf_kind *kind)
{
    return kind->covers < VF_EVENTS;
}

/* For a kind that shows frames. */
bool vf_kind_covers(const vf_kind *kind, const vf_result *result);
/* How many frames it is sure to cover, as far as the source's length is known. */
int64_t vf_kind_expects(const vf_kind *kind, const vf_write_job *job);

/* The one kind that a destination gives to standard output; NULL if it does not go there, or if
 * its formats cannot. */
const vf_kind *vf_streamed_kind(const vf_write_settings *settings, vf_destination to);

#endif
