/* Shows a workshop's progress: as a bar on a terminal, and elsewhere as a line for each step. */
#ifndef VF_CLI_TRAIN_METER_H
#define VF_CLI_TRAIN_METER_H

#include "cli/progress.h"

/* Starts all zero. */
typedef struct {
    char step[VF_PROGRESS_SIZE];
    int done;
    double began, drawn; /* by vf_now() */
} vf_meter;

/* A vf_train_context's progress, whose context is a vf_meter. */
void vf_meter_show(void *context, const char *step, int done, int total);

#endif
