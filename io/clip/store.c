#include "io/clip/store.h"

#include <stdlib.h>

static const double FORGETTING_STEP_SECONDS = 1;

vf_clip_store *vf_clip_store_new(const char *input, bool keeps_packets, const atomic_int *interrupt)
{
    vf_clip_store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    vf_journal_open(&store->journal, keeps_packets);
    vf_packet_source_open(&store->packets, input, &store->journal);
    store->packets.stop.interrupt = interrupt;
    return store;
}

void vf_clip_store_free(vf_clip_store *store)
{
    if (!store)
        return;
    vf_packet_source_close(&store->packets);
    vf_journal_close(&store->journal);
    vf_clip_layout_free(&store->layout);
    free(store);
}

vf_status vf_clip_store_check(vf_clip_store *store, vf_error *err)
{
    return vf_journal_check(&store->journal, err);
}

void vf_clip_store_forget(vf_clip_store *store, double time)
{
    if (time < store->forgotten + FORGETTING_STEP_SECONDS)
        return;
    store->forgotten = time;
    vf_journal_forget(&store->journal, vf_clip_preroll(&store->journal, &store->layout, time));
}
