/* All that one job writes: files in its folders, a stream on standard output, and records. */
#ifndef VF_IO_WRITE_JOB_WRITER_H
#define VF_IO_WRITE_JOB_WRITER_H

#include "io/store/folder.h"
#include "io/write/events.h"

/* The most that the sinks of a job with these settings ask for. */
vf_inputs vf_job_writer_inputs(const vf_settings *settings);

typedef struct vf_job_writer vf_job_writer;

/* Locks the job's folders and writes the start record. What the same options wrote in each before
 * goes when it gets its first result, except what --resume keeps and a live source adds to. Fails
 * with VF_ERR_OUTPUT, having changed no result, if a folder is locked, the output cannot fit on the
 * disk, a folder was made from another input, or a foreign file is in the way. All that the job
 * points to must outlast the output. */
vf_status vf_job_writer_open(const vf_write_job *job, vf_records *records, vf_job_writer **self,
                             vf_error *err);

/* For a joined file: writes its start record, and gives the writer whose sink comes first. */
vf_status vf_job_writer_start(vf_job_writer *self, vf_error *err);
vf_event_writer *vf_job_writer_events(const vf_job_writer *self);

/* What the frames and tracks of a live source are to be numbered on from. */
vf_counts vf_job_writer_earlier(const vf_job_writer *self);

/* Puts the job's sinks, fewer than VF_MAX_SINKS, into sinks and returns their number. */
int vf_job_writer_sinks(vf_job_writer *self, vf_sink **sinks);

/* Whether all that is wanted of this frame is there already, and no later result depends on its
 * being analysed. Any thread may ask. */
bool vf_job_writer_has_frame(const vf_job_writer *self, int64_t number);

/* To be told before the pipeline hears of it. A job that needs a pair and has too few frames for
 * one will fail, so its frames then replace no files. */
void vf_job_writer_source_ends(vf_job_writer *self, int64_t frames);

/* Completes the files that span frames, records the outcome in vflow.json and in the end record,
 * and frees the output even if it fails. A folder that destinations share counts for the first. */
vf_status vf_job_writer_close(vf_job_writer *self, const vf_job_outcome *outcome,
                              vf_written written[VF_MAX_ANALYSES], vf_error *err);

#endif
