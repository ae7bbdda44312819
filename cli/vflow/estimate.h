/* Estimates the CPUs and memory that a job needs, so that it runs well and all jobs together stay
 * within the budgets of core/graph/budget.h and the cgroup's limit. The machine is divided into
 * equal units, by default one for each CPU. A job's quota is its number of units. */
#ifndef VF_CLI_VFLOW_ESTIMATE_H
#define VF_CLI_VFLOW_ESTIMATE_H

#include "cli/vflow/config.h"
#include "core/graph/pipeline.h"

typedef struct {
    const vf_config *config;
    int units;
    int gpus;         /* different GPUs in use; 0 on the CPU */
    size_t gpu_bytes; /* free on the fullest of them, before any job */
    bool is_mixed;    /* live inputs run beside files */
} vf_machine;

/* How many jobs may be opening their inputs at once. */
int vf_max_opening_jobs(const vf_config *config);

/* Whether the process has less memory than its budgets add up to. */
bool vf_memory_is_short(const vf_config *config);

/* Fails with VF_ERR_MEMORY if such a job would exceed the limit even alone and at its smallest. */
vf_status vf_check_memory(const vf_machine *machine, vf_size source, size_t decoder_bytes,
                          vf_error *err);

/* From 1 to all of the units, for a source of the given size. */
int vf_quota_for(const vf_machine *machine, vf_size source);

vf_share vf_share_of(const vf_machine *machine, int quota, vf_size source);

/* The most CPUs whose decoder threads fit the share's headroom: at least 1. */
int vf_affordable_decoder_cpus(vf_share share, vf_size source);

/* The CPUs that such a job's decoder may use, when `later` jobs have yet to start. The last jobs
 * get more than their quota, since they will have the machine to themselves. */
int vf_decoder_cpus(const vf_machine *machine, int quota, vf_size source, size_t later);

/* What a job may spend on decoding one file in parallel: of its GPU's memory, or else the host's.
 */
size_t vf_bytes_for_decoding(const vf_config *config, vf_share share, bool on_gpu);

#endif
