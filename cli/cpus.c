#include "cli/cpus.h"

#include <math.h>
#include <sched.h>
#include <sys/param.h>

#include "cli/cgroup.h"

static void apply_quota(const char *folder, void *context)
{
    double *cpus = context;
    double quota = vf_cgroup_read(folder, "cpu.cfs_quota_us", "", 0);
    double period = vf_cgroup_read(folder, "cpu.cfs_period_us", "", 0);
    vf_cgroup_read_pair(folder, "cpu.max", &quota, &period);
    if (quota > 0 && period > 0)
        *cpus = fmin(*cpus, quota / period);
}

int vf_cgroup_cpus(const char *membership, const char *root)
{
    double cpus = VF_MAX_CPUS;
    vf_cgroup_walk(membership, root, "cpu", apply_quota, &cpus);
    return (int)ceil(cpus);
}

int vf_usable_cpus(void)
{
    const int quota = vf_cgroup_cpus(VF_CGROUP_MEMBERSHIP, VF_CGROUP_ROOT);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return quota; /* the machine has more CPUs than a set holds */
    return MIN(quota, CPU_COUNT(&allowed));
}
