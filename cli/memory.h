/* How much memory the process may use. */
#ifndef VF_CLI_MEMORY_H
#define VF_CLI_MEMORY_H

/* In bytes, and infinite where nothing limits them. */
typedef struct {
    double limit;     /* beyond this, a control group has the process killed */
    double available; /* what it can have now without being killed or throttled */
} vf_memory;

/* What its control groups allow. No more is available than the machine has. */
vf_memory vf_usable_memory(void);

/* The tightest limits of the groups that vf_cgroup_walk() finds. */
vf_memory vf_cgroup_memory(const char *membership, const char *root);

/* From now on, large blocks go back to the system when they are freed, which costs page faults. */
void vf_return_freed_memory(void);

#endif
