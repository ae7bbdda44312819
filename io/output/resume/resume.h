/* Finds the jobs that are finished, from what they left in their folders and records. */
#ifndef VF_IO_OUTPUT_RESUME_RESUME_H
#define VF_IO_OUTPUT_RESUME_RESUME_H

#include "io/output/output.h"

typedef struct {
    const vf_listing *listing;
    const vf_output_settings *output;
    /* A new JSON object of the settings for analysed frames of this size; NULL without memory. */
    json_t *(*describe)(const void *context, vf_size size);
    const void *context;
} vf_resume_request;

/* Sets finished[i] for each job of the listing, without opening any input, and leaves in the files
 * of records, to which nothing may have been written yet, just those of the finished jobs.
 *
 * Without overwrite it fails, having changed nothing, if a job was begun with other settings or if
 * the records of an input that is not listed would be lost. The message names the file. */
vf_status vf_resume(const vf_resume_request *request, vf_records *records, bool *finished,
                    vf_error *err);

#endif
