#include "io/listing/listing.h"

#include <stdlib.h>

#include "io/listing/folders.h"
#include "io/listing/list.h"
#include "io/listing/named.h"
#include "io/name.h"

static vf_status fail_for_nothing(const vf_listing_request *request, vf_error *err)
{
    if (request->count)
        return vf_fail(err, VF_ERR_INPUT, "%s: holds no video or image%s", request->names[0],
                       request->count > 1 || request->from ? ", nor does any other input" : "");
    if (request->from)
        return vf_fail(err, VF_ERR_INPUT, "%s: lists no video or image",
                       vf_input_label(request->from));
    return vf_fail(err, VF_ERR_USAGE, "no input is given");
}

/* Jobs are dealt like cards in the order of their folders, which is the same however a shell or a
 * file system ordered the names. Only those of this shard are told their folder. */
static vf_status deal(vf_found *found, vf_shard shard, vf_error *err)
{
    vf_found_job **sorted = calloc((size_t)found->count, sizeof(vf_found_job *));
    if (!sorted)
        return vf_fail_memory(err);
    const vf_status status = vf_assign_folders(found, sorted, err);
    for (int i = 0; status == VF_OK && i < found->count; i++)
        if (i % shard.count == shard.index)
            sorted[i]->job.folder = sorted[i]->folder;
    free(sorted);
    return status;
}

static vf_status collect(vf_found *found, vf_listing *listing, vf_error *err)
{
    listing->jobs = calloc((size_t)found->count, sizeof *listing->jobs);
    if (!listing->jobs)
        return vf_fail_memory(err);
    for (int i = 0; i < found->count; i++) {
        vf_listed_job *job = &found->jobs[i].job;
        if (!job->inputs) {
            job->inputs = &job->name;
            job->input_count = 1;
        }
        if (job->folder)
            listing->jobs[listing->count++] = *job;
    }
    for (int i = 0; i < found->count; i++)
        if (!found->jobs[i].job.folder)
            listing->jobs[listing->count + listing->others++] = found->jobs[i].job;
    return VF_OK;
}

static void find_outputs(vf_found *found, const vf_listing_request *request)
{
    for (int i = 0; i < VF_MAX_OUTPUTS; i++) {
        const char *name = request->outputs[i];
        const char *path = name ? vf_found_keep(found, realpath(name, NULL)) : NULL;
        if (path)
            found->outputs[found->output_count++] = path;
    }
}

vf_status vf_listing_make(const vf_listing_request *request, vf_listing *listing, vf_error *err)
{
    vf_found *found = calloc(1, sizeof *found);
    *listing = (vf_listing){ .storage = found };
    if (!found)
        return vf_fail_memory(err);

    find_outputs(found, request);
    bool only_direct;
    VF_TRY(vf_find_named(found, request, &only_direct, err));
    listing->skipped = found->skipped;
    if (!found->count)
        return fail_for_nothing(request, err);

    listing->shard = request->shard;
    listing->is_batch = found->count > 1 || !only_direct;
    if (!listing->is_batch && !request->root)
        found->jobs->place.parts = 0;
    VF_TRY(deal(found, request->shard.count ? request->shard : (vf_shard){ 0, 1 }, err));
    return collect(found, listing, err);
}

void vf_listing_free(vf_listing *listing)
{
    if (listing->storage)
        vf_found_free(listing->storage);
    free(listing->storage);
    free(listing->jobs);
    *listing = (vf_listing){ 0 };
}
