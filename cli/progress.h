/* Progress as a line of text, with as many of its parts as fit in a given width. */
#ifndef VF_CLI_PROGRESS_H
#define VF_CLI_PROGRESS_H

#include <stddef.h>
#include <stdint.h>

enum { VF_PROGRESS_SIZE = 128 };

/* One job's progress. The job updates it while another thread draws. */
typedef struct {
    _Atomic int64_t total; /* frames expected; 0 if unknown */
    _Atomic int64_t done;
    _Atomic int64_t skipped; /* frames that an earlier run did */
    _Atomic double began;    /* by vf_now() */
} vf_progress;

void vf_progress_begin(vf_progress *progress, int64_t total);
void vf_progress_line(const vf_progress *progress, double now, int width,
                      char line[VF_PROGRESS_SIZE]);

/* The line for a step that has taken `seconds` for `done` of its `total` parts. */
void vf_step_progress_line(const char *step, int done, int total, double seconds, int width,
                           char line[VF_PROGRESS_SIZE]);

/* A snapshot of a batch's progress. */
typedef struct {
    size_t total, ended; /* jobs */
    size_t skipped, failed;
    double under_way; /* the sum of the fractions done of the running jobs */
    int64_t frames;
    double began;
} vf_batch_progress;

/* Adds a running job to the snapshot. */
void vf_batch_progress_add(vf_batch_progress *batch, const vf_progress *job);
void vf_batch_progress_line(const vf_batch_progress *batch, double now, int width,
                            char line[VF_PROGRESS_SIZE]);

#endif
