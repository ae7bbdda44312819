/* What is made of a job's motion over time: its events, with their rows, records, stills and clips,
 * and the plot and the heat map. */
#ifndef VF_IO_OUTPUT_SINKS_CHRONICLE_H
#define VF_IO_OUTPUT_SINKS_CHRONICLE_H

#include "io/output/sinks/sinks.h"

typedef struct vf_chronicle vf_chronicle;

/* Announces its files to the outlet's folder, if there is one. NULL without memory. */
vf_chronicle *vf_chronicle_open(const vf_output_job *job, vf_outlet outlet);
vf_sink *vf_chronicle_sink(vf_chronicle *self);

/* However the job ended: gives out the events that are still open, and publishes the files that
 * span the frames, if any came. The source must still be open. */
vf_status vf_chronicle_finish(vf_chronicle *self, vf_error *err);
/* Takes NULL. */
void vf_chronicle_close(vf_chronicle *self);

#endif
