/* The clips of all stored events in one video, in order of time. Its title marks it as vflow's, and
 * holds a digest of the clips. */
#ifndef VF_IO_REPORT_REEL_H
#define VF_IO_REPORT_REEL_H

#include <stdatomic.h>

#include "io/report/occupant.h"
#include "io/report/stored.h"

/* One for each container that clips can have, and then NULL. */
extern const char *const vf_reel_names[];

bool vf_is_reel_name(const char *name);
vf_occupant vf_reel_occupant(const char *path);

/* Writes the reel under the name that suits its clips, and removes reels of the other names. No
 * clips give no reel. With `resume`, one that was made of the same clips stays. */
vf_status vf_reel_write(const vf_directory *top, const vf_stored_jobs *stored, bool resume,
                        const atomic_int *interrupt, vf_error *err);
/* Removes all but the named one, which may be NULL, if they are vflow's. */
vf_status vf_reel_remove(const vf_directory *top, const char *except, vf_error *err);

#endif
