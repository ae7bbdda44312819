/* Reads a list of names: that of --from, or vflow-denseflow's. */
#ifndef VF_IO_LISTING_LIST_H
#define VF_IO_LISTING_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include "core/status.h"

typedef struct {
    char *text; /* the caller's to free, even after a failure; names point into it */
    size_t size, next;
    bool nul_separated;
} vf_list;

/* "-" is standard input. Fails with VF_ERR_INPUT and a message that names the list. */
vf_status vf_list_read(vf_list *list, const char *path, bool nul_separated, vf_error *err);
/* NULL after the last name. */
const char *vf_list_next(vf_list *list);

#endif
