/* What is made of a job's motion over time: its events, with their rows, records, stills and clips,
 * and the plot and the heat map. */
#ifndef VF_IO_WRITE_EVENTS_H
#define VF_IO_WRITE_EVENTS_H

#include "io/write/target.h"

typedef struct vf_event_writer vf_event_writer;

/* Announces its files to the target's folder, if there is one. It needs closing even if this fails.
 */
vf_status vf_event_writer_open(const vf_write_job *job, vf_target target, vf_event_writer **writer,
                               vf_error *err);
vf_sink *vf_event_writer_sink(vf_event_writer *self);

/* However the job ended: gives out the events that are still open, and publishes the files that
 * span the frames, if any came. The source must still be open. */
vf_status vf_event_writer_finish(vf_event_writer *self, vf_error *err);
/* Takes NULL. */
void vf_event_writer_close(vf_event_writer *self);

#endif
