/* Shows the progress of training: as a bar on a terminal, and elsewhere as a line for each step. */
#ifndef VF_CLI_TRAIN_METER_H
#define VF_CLI_TRAIN_METER_H

#include "cli/progress.h"

/* Starts all zero. */
typedef struct {
    char step[VF_PROGRESS_SIZE];
    int done;
    double began, drawn; /* by vf_now() */
} vf_meter;

/* The progress callback of a vf_train_context. `user` is a vf_meter. */
void vf_meter_show(void *user, const char *step, int done, int total);

#endif
