/* A whole job of flow, from the oracle's images to the oracle's fields. */
#ifndef VF_TEST_STAGES_FLOW_JOB_H
#define VF_TEST_STAGES_FLOW_JOB_H

#include "core/analyses/flow/flow.h"
#include "test/oracle/image.h"
#include "test/stages/backends.h"

enum { JOB_PAIRS = 3 };
enum { FORWARD = 1 << VF_FORWARD, BACKWARD = 1 << VF_BACKWARD, BOTH_WAYS = FORWARD | BACKWARD };

typedef struct {
    vf_flow_settings settings;
    oracle_image frames[JOB_PAIRS + 1]; /* of whole numbers from 0 to 255 */
} flow_job;

typedef struct {
    vf_backend *be;
    vf_pool *pool;
    int pairs, batch;
    unsigned directions; /* FORWARD, BACKWARD or BOTH_WAYS */
} job_manner;

typedef struct {
    oracle_flow at[JOB_PAIRS][VF_DIRECTIONS];
} job_fields;

job_fields flow_of(const flow_job *job, job_manner how);
/* Both ways, on the baseline, on one thread and in one batch. */
job_fields reference_flow_of(const flow_job *job, int pairs);

bool same_field(oracle_flow a, oracle_flow b);
void expect_reference_bits(const flow_job *job, job_manner how);

#endif
