/* What has the name of a file that belongs to an output directory as a whole. No manifest lists
 * such a file, so its content tells whose it is. */
#ifndef VF_IO_REPORT_OCCUPANT_H
#define VF_IO_REPORT_OCCUPANT_H

#include <stdbool.h>

typedef enum {
    VF_NO_OCCUPANT,
    VF_OWN_OCCUPANT, /* vflow's, or blank as after a power cut */
    VF_FOREIGN_OCCUPANT,
    VF_SPECIAL_OCCUPANT, /* not a regular file */
} vf_occupant;

/* `is_own` is given a regular file that is open for reading and not blank. */
vf_occupant vf_occupant_of(const char *path, bool (*is_own)(int fd));

#endif
