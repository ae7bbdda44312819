#include "io/listing/listing.h"

#include <stdlib.h>

#include "io/listing/folders.h"
#include "io/listing/list.h"
#include "io/listing/named.h"
#include "io/listing/recordings.h"
#include "io/name.h"

static vf_status fail_without_jobs(const vf_listing_request *request, vf_error *err)
{
    if (request->count)
        return vf_fail(err, VF_ERR_INPUT, "%s: holds no video or image%s", request->names[0],
                       request->count > 1 || request->from ? ", nor does any other input" : "");
    if (request->from)
        return vf_fail(err, VF_ERR_INPUT, "%s: lists no video or image",
                       vf_input_label(request->from));
    return vf_fail(err, VF_ERR_USAGE, "no input is given");
}

/* Shards take the jobs round-robin in the order of their folders, which is the same however a shell
 * or a file system ordered the names. Only this shard's jobs get a folder. */
static vf_status assign_to_shard(vf_listing_builder *builder, vf_shard shard, vf_error *err)
{
    vf_pending_job **sorted = calloc((size_t)builder->count, sizeof(vf_pending_job *));
    if (!sorted)
        return vf_fail_memory(err);
    const vf_status status = vf_assign_folders(builder, sorted, err);
    for (int i = 0, turn = 0; status == VF_OK && i < builder->count; i++)
        if (!sorted[i]->job.follows && turn++ % shard.count == shard.index)
            sorted[i]->job.folder = sorted[i]->folder;
    for (vf_pending_job *p = builder->jobs; p < builder->jobs + builder->count; p++)
        if (p->job.follows && p[-1].job.folder)
            p->job.folder = p->folder;
    free(sorted);
    return status;
}

static vf_status collect(vf_listing_builder *builder, vf_listing *listing, vf_error *err)
{
    listing->jobs = calloc((size_t)builder->count, sizeof *listing->jobs);
    if (!listing->jobs)
        return vf_fail_memory(err);
    for (int i = 0; i < builder->count; i++) {
        vf_listed_job *job = &builder->jobs[i].job;
        if (!job->inputs) {
            job->inputs = &job->name;
            job->input_count = 1;
        }
        if (job->folder)
            listing->jobs[listing->count++] = *job;
    }
    for (int i = 0; i < builder->count; i++)
        if (!builder->jobs[i].job.folder)
            listing->jobs[listing->count + listing->others++] = builder->jobs[i].job;
    return VF_OK;
}

static void find_outputs(vf_listing_builder *builder, const vf_listing_request *request)
{
    for (int i = 0; i < VF_MAX_ANALYSES; i++) {
        const char *name = request->outputs[i];
        const char *path = name ? vf_builder_own(builder, realpath(name, NULL)) : NULL;
        if (path)
            builder->outputs[builder->output_count++] = path;
    }
}

vf_status vf_listing_make(const vf_listing_request *request, vf_listing *listing, vf_error *err)
{
    vf_listing_builder *builder = calloc(1, sizeof *builder);
    *listing = (vf_listing){ .storage = builder };
    if (!builder)
        return vf_fail_memory(err);

    find_outputs(builder, request);
    bool only_direct;
    VF_TRY(vf_add_named_inputs(builder, request, &only_direct, err));
    listing->skipped = builder->skipped;
    if (!builder->count)
        return fail_without_jobs(request, err);

    if (request->joins)
        VF_TRY(vf_group_recordings(builder, err));
    listing->shard = request->shard;
    listing->is_batch = builder->count > 1 || !only_direct;
    if (!listing->is_batch && !request->root)
        builder->jobs->spec.parts = 0;
    VF_TRY(
        assign_to_shard(builder, request->shard.count ? request->shard : (vf_shard){ 0, 1 }, err));
    return collect(builder, listing, err);
}

void vf_listing_free(vf_listing *listing)
{
    if (listing->storage)
        vf_builder_free(listing->storage);
    free(listing->storage);
    free(listing->jobs);
    *listing = (vf_listing){ 0 };
}
