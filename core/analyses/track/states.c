#include "core/analyses/track/states.h"

#include "core/array.h"

static vf_track *item_at(const vf_track_states *states, size_t index)
{
    return (vf_track *)((char *)states->items + index * states->item_bytes);
}

vf_status vf_track_states_align(vf_track_states *states, vf_tracks tracks, vf_track_ending *end,
                                void *context, vf_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < states->count; i++) {
        vf_track *item = item_at(states, i);
        if (kept < tracks.count && item->serial == tracks.items[kept].serial)
            memmove(item_at(states, kept++), item, states->item_bytes);
        else
            VF_TRY(end(context, item, err));
    }
    for (states->count = kept; states->count < tracks.count; states->count++) {
        if (!vf_array_grow((void *)&states->items, states->count, states->item_bytes))
            return vf_fail_memory(err);
        const int64_t parent = tracks.items[states->count].parent;
        vf_track *item = memset(item_at(states, states->count), 0, states->item_bytes);
        for (size_t i = 0; parent && i < kept; i++)
            if (item_at(states, i)->serial == parent)
                memcpy(item, item_at(states, i), states->item_bytes);
    }
    return VF_OK;
}
