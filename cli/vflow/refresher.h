/* A thread that keeps what sums up all jobs, a batch's tables and the report, current while they
 * run. */
#ifndef VF_CLI_VFLOW_REFRESHER_H
#define VF_CLI_VFLOW_REFRESHER_H

#include "io/report/report.h"
#include "io/write/records.h"

typedef struct vf_refresher vf_refresher;

vf_status vf_refresher_start(vf_records *records, vf_report *report, vf_refresher **refresher,
                             vf_error *err);
/* Takes NULL. */
void vf_refresher_stop(vf_refresher *refresher);

#endif
