/* Writes one output of frames or of the job, in one of these modes: a file for each frame or for
 * the job, a stack, a table or a video, and frames or rows on standard output. */
#ifndef VF_IO_WRITE_SINKS_H
#define VF_IO_WRITE_SINKS_H

#include <pthread.h>

#include "io/formats/video.h"
#include "io/write/target.h"

typedef struct vf_file_sink vf_file_sink;
struct vf_file_sink {
    vf_sink sink;
    const struct vf_write_mode *mode;
    const vf_write_job *job;
    const vf_file_spec *spec;
    vf_target target;
    vf_files *files; /* if it has one for each frame */

    /* Of a file that spans frames, as far as it has been committed. */
    vf_job_file file;
    pthread_mutex_t opening; /* a stack is opened by whichever frame is encoded first */
    int64_t frames, rows;
    vf_video *video;
    vf_path *path; /* the video's */
};

/* Registers the sink's files with the folder, if it has one. It stays at its address. */
vf_status vf_file_sink_init(vf_file_sink *sink, const vf_write_job *job, const vf_file_spec *spec,
                            vf_target target, vf_error *err);

/* Whether its one file spans the frames and is kept, so that it must be given no results. */
bool vf_file_sink_is_done(const vf_file_sink *sink);
/* Whether what it would write for this frame is known to be there. Any thread may ask. */
bool vf_file_sink_has_frame(const vf_file_sink *sink, int64_t number);

/* Publishes a file that spans frames, with those that were committed, if any were. */
vf_status vf_file_sink_finish(vf_file_sink *sink, vf_error *err);

#endif
