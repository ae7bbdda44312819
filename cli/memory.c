#include "cli/memory.h"

#include <malloc.h>
#include <math.h>
#include <unistd.h>

#include "cli/cgroup.h"

/* A group's usage includes the caches of files, which the kernel drops before it kills. */
static void apply_limits(vf_memory *memory, double limit, double throttle, double usage,
                         double caches)
{
    memory->limit = fmin(memory->limit, limit);
    memory->available = fmin(memory->available, fmin(limit, throttle) - fmax(usage - caches, 0));
}

static double statistic(const char *folder, const char *key, double otherwise)
{
    return vf_cgroup_read(folder, "memory.stat", key, otherwise);
}

static void read_version_2(const char *folder, vf_memory *memory)
{
    const double limit = vf_cgroup_read(folder, "memory.max", "", INFINITY);
    const double throttle = vf_cgroup_read(folder, "memory.high", "", INFINITY);
    if (isfinite(fmin(limit, throttle)))
        apply_limits(memory, limit, throttle, vf_cgroup_read(folder, "memory.current", "", 0),
                     statistic(folder, "active_file", 0) + statistic(folder, "inactive_file", 0) +
                         statistic(folder, "slab_reclaimable", 0));
}

static void read_version_1(const char *folder, vf_memory *memory)
{
    const double UNLIMITED = 0x1p62; /* it writes about 2^63 for none */
    /* The hierarchical limit covers the parents that a container does not see. */
    const double limit = fmin(vf_cgroup_read(folder, "memory.limit_in_bytes", "", INFINITY),
                              statistic(folder, "hierarchical_memory_limit", INFINITY));
    if (limit < UNLIMITED)
        apply_limits(memory, limit, INFINITY,
                     vf_cgroup_read(folder, "memory.usage_in_bytes", "", 0),
                     statistic(folder, "total_active_file", 0) +
                         statistic(folder, "total_inactive_file", 0) +
                         vf_cgroup_read(folder, "memory.kmem.usage_in_bytes", "", 0));
}

static void read_group(const char *folder, void *memory)
{
    read_version_1(folder, memory);
    read_version_2(folder, memory);
}

vf_memory vf_cgroup_memory(const char *membership, const char *root)
{
    vf_memory memory = { INFINITY, INFINITY };
    vf_cgroup_walk(membership, root, "memory", read_group, &memory);
    return memory;
}

vf_memory vf_usable_memory(void)
{
    vf_memory memory = vf_cgroup_memory(VF_CGROUP_MEMBERSHIP, VF_CGROUP_ROOT);
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    memory.available = fmin(memory.available, installed);
    return memory;
}

/* Unless it is given a threshold, glibc keeps freed frames in the arena of each thread. */
void vf_return_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
}
