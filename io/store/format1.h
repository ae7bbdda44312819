/* Brings what format 1 stored up to date, as it is read. No other code knows of that format.
 * Anything of another format is left as it is. */
#ifndef VF_IO_STORE_FORMAT1_H
#define VF_IO_STORE_FORMAT1_H

#include "io/directory.h"
#include "io/store/identity.h"

/* `name` is the manifest's. Returns false if it is invalid, or without memory. */
bool vf_upgrade_manifest(json_t *document, const vf_directory *directory, const char *name);

/* `named` is the input that the record's name stands for today, or NULL. Returns false without
 * memory. */
bool vf_upgrade_start(json_t *start, const vf_identity *named);

#endif
