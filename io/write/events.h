/* Writes the outputs of events: their tables and records, and the stills and clips that their rows
 * name. A row's first column is its id, which numbers those files.
 *
 * The writer of a joined file gets the results of later files too. It takes the events that begin
 * in its file, and the other rows that come during it, and writes them in that file's times. */
#ifndef VF_IO_WRITE_EVENTS_H
#define VF_IO_WRITE_EVENTS_H

#include "io/write/target.h"

typedef struct vf_event_writer vf_event_writer;

/* NULL without memory. */
vf_event_writer *vf_event_writer_open(const vf_write_job *job, vf_records *records);
/* Has it write these files, and registers them with the folder, which is NULL for standard output.
 */
vf_status vf_event_writer_add(vf_event_writer *self, const vf_file_spec *spec, vf_folder *folder,
                              vf_error *err);
/* The source must be open until the sink has finished. */
vf_sink *vf_event_writer_sink(vf_event_writer *self);
/* When the first of the clips begins that it has yet to cut; infinite if there is none. */
double vf_event_writer_earliest_clip(const vf_event_writer *self);
/* Takes NULL. */
void vf_event_writer_close(vf_event_writer *self);

#endif
