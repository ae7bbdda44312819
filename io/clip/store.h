/* All that a video's reader keeps for cutting clips. */
#ifndef VF_IO_CLIP_STORE_H
#define VF_IO_CLIP_STORE_H

#include "io/clip/packet_source.h"
#include "io/clip/plan.h"

/* How far reading must be past a clip's end before all of its audio has been read. */
#define VF_CLIP_WAIT_SECONDS (1.5 * VF_INTERLEAVE_SECONDS)

typedef struct {
    vf_journal journal;
    vf_packet_source packets;
    vf_clip_layout layout; /* known from the first frame on */
    double forgotten;      /* a time */
} vf_clip_store;

/* NULL without memory. The interrupt, which may be NULL, ends the reading of a clip's packets. */
vf_clip_store *vf_clip_store_new(const char *input, bool keeps_packets,
                                 const atomic_int *interrupt);
/* Takes NULL. */
void vf_clip_store_free(vf_clip_store *store);

/* Fails with VF_ERR_OUTPUT if the temporary files have. */
vf_status vf_clip_store_check(vf_clip_store *store, vf_error *err);

/* Frees what only clips that start before this time would need. */
void vf_clip_store_forget(vf_clip_store *store, double time);

#endif
