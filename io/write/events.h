/* Writes the outputs of events: their tables and records, and the stills and clips that their rows
 * name. A row's first column is its id, which numbers those files.
 *
 * The writer of a joined file gets the results of later files too. It takes the rows that begin in
 * its file, and writes them in that file's times. */
#ifndef VF_IO_WRITE_EVENTS_H
#define VF_IO_WRITE_EVENTS_H

#include "io/write/target.h"

/* A track may last for ever, so a row that is no event counts as at most so many seconds old. */
enum { VF_OLDEST_ROW = 60 };

/* Which file gets a row that comes with the frame at `now`, or after it if that is the last. */
int vf_joined_file_of_row(const vf_joined_source *joined, vf_value rows, size_t row, double now);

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
