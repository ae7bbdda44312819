/* The control groups that limit a process, in version 1 or 2 of the cgroup file system. */
#ifndef VF_CLI_CGROUP_H
#define VF_CLI_CGROUP_H

#define VF_CGROUP_MEMBERSHIP "/proc/self/cgroup"
#define VF_CGROUP_ROOT "/sys/fs/cgroup"

/* Visits the folder under root of each group that the membership file lists for this controller,
 * and of its parents. The folders need not exist. */
void vf_cgroup_walk(const char *membership, const char *root, const char *controller,
                    void (*visit)(const char *folder, void *context), void *context);

/* Reads the first two numbers of a group's file. Those that it lacks, or spells "max", are left as
 * they are. */
void vf_cgroup_read_pair(const char *folder, const char *name, double *first, double *second);

/* The number that follows the key on a line of a group's file, or else `otherwise`. With the key
 * "" it is the file's first. */
double vf_cgroup_read(const char *folder, const char *name, const char *key, double otherwise);

#endif
