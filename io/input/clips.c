#include "io/input/clips.h"

#include "io/clip/remux.h"
#include "io/input/common/reader.h"
#include "io/input/input.h"
#include "io/input/reread.h"

const char *vf_clip_extension(const vf_source *source)
{
    const vf_clip_store *store = vf_input_reader(source)->clips;
    return store ? store->layout.extension : vf_is_reread_for_clips(source) ? "mp4" : NULL;
}

double vf_clip_ready_time(double end)
{
    return end + VF_CLIP_WAIT_SECONDS;
}

bool vf_clip_is_ready(const vf_source *source, double end)
{
    vf_clip_store *store = vf_input_reader(source)->clips;
    return !store || vf_journal_extent_of(&store->journal).reached >= vf_clip_ready_time(end);
}

vf_status vf_clip_cut(vf_source *source, double start, double end, vf_file *file, const char *name,
                      vf_error *err)
{
    vf_clip_store *store = vf_input_reader(source)->clips;
    if (!store)
        return vf_reread_clip(source, start, end, file, name, err);
    vf_clip_plan plan = vf_clip_plan_for(&store->journal, &store->layout, start, end);
    plan.range = vf_input_range(source);
    plan.date = vf_input_date_at(source, plan.origin);
    VF_TRY(vf_clip_store_check(store, err));
    VF_TRY(vf_remux_clip(&plan, &store->packets, file, name, err));
    return vf_clip_store_check(store, err);
}

void vf_clip_forget(vf_source *source, double time)
{
    vf_clip_store *store = vf_input_reader(source)->clips;
    if (store)
        vf_clip_store_forget(store, time);
}
