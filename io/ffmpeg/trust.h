/* Which servers the process trusts. Until told otherwise, those whose certificates name their host
 * and come from one of the system's authorities. */
#ifndef VF_IO_FFMPEG_TRUST_H
#define VF_IO_FFMPEG_TRUST_H

#include "core/status.h"

typedef struct {
    const char *ca_file; /* certificates in PEM to trust in place of the system's, or NULL */
    bool insecure;       /* nothing is verified */
} vf_trust;

/* To be called before any input is opened, with a name that lasts. Fails with VF_ERR_INPUT, naming
 * the file, if that holds no certificate. */
vf_status vf_trust_set(vf_trust trust, vf_error *err);
vf_trust vf_trust_get(void);

#endif
