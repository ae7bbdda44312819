/* The ways in which a kind of file leaves: a file for each frame, a stack, a table or a video, and
 * frames or rows on standard output. */
#ifndef VF_IO_OUTPUT_SINKS_SINKS_H
#define VF_IO_OUTPUT_SINKS_SINKS_H

#include "io/formats/video.h"
#include "io/output/folder/folder.h"
#include "io/output/folder/lone.h"
#include "io/output/records/records.h"
#include "io/output/sinks/kinds.h"

/* Where a sink's files go: a folder, or a file that stands alone, or else standard output. */
typedef struct {
    vf_folder *folder;
    vf_lone *lone;
    vf_records *records;
} vf_outlet;

typedef struct vf_file_sink vf_file_sink;
struct vf_file_sink {
    vf_sink sink;
    const struct vf_way *way;
    const vf_output_job *job;
    vf_choice choice;
    vf_outlet outlet;
    vf_name pattern;
    int series;

    /* Of a file that spans frames, as far as it has been committed. */
    int64_t frames, rows;
    off_t bytes;
    vf_video *video;
    vf_file draft; /* a video's, in a folder */
    vf_path *path; /* the same */
};

/* Announces the sink's files to the folder, if it has one. It stays at its address. */
void vf_file_sink_init(vf_file_sink *sink, const vf_output_job *job, vf_choice choice,
                       vf_outlet outlet);

/* Whether its one file spans the frames and is kept, so that it must be given no results. */
bool vf_file_sink_is_done(const vf_file_sink *sink);
/* Whether what it would write for this frame is known to be there. Any thread may ask. */
bool vf_file_sink_has_frame(const vf_file_sink *sink, int64_t number);

/* Publishes a file that spans frames, with those that were committed, if any were. */
vf_status vf_file_sink_finish(vf_file_sink *sink, vf_error *err);

#endif
