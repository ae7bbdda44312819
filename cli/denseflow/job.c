#include "cli/denseflow/job.h"

#include "cli/console.h"
#include "cli/denseflow/options.h"
#include "cli/vflow/job_base.h"
#include "core/analyses/flow/flow.h"
#include "io/denseflow/frames.h"
#include "io/denseflow/listing.h"
#include "io/denseflow/markers.h"
#include "io/file.h"
#include "io/units.h"

/* A few small videos at once keep a GPU busy, and each pins host memory for its uploads and
 * results. These limits hold a process under 1 GB at 340x256, CUDA's own 0.3 GB included. */
enum { JOBS_PER_GPU = 6, LARGEST_BATCH = 16 };

typedef struct {
    vf_job_base base;
    const vf_denseflow_config *config;
    const vf_listed_job *listed;
    vf_frame_files frames;
    vf_file_tree *tree;
    vf_clipping clipping;
} denseflow_job;

static const vf_denseflow_config *config_of(const vf_command *command)
{
    return (const vf_denseflow_config *)command->config;
}

static bool is_skipped(const vf_command *command, const vf_listed_job *listed)
{
    const vf_denseflow_config *config = config_of(command);
    return command->listing->is_batch && !config->force && !listed->error &&
           vf_marker_exists(config->tree.root, listed->folder);
}

/* A marker does not say which step it was for, so a user may well expect other files. */
static vf_status look_for_work(vf_command *command, vf_error *err)
{
    (void)err;
    size_t skipped = 0;
    for (size_t i = 0; i < command->listing->count; i++)
        skipped += is_skipped(command, &command->listing->jobs[i]);
    command->has_work = skipped < command->listing->count;
    const vf_path markers = vf_markers_folder(config_of(command)->tree.root);
    if (skipped)
        vf_say("skipping %s marked in %s, whatever the step; -f ignores markers",
               vf_count_text((int64_t)skipped, "video").text, markers.text);
    return VF_OK;
}

static vf_status find_frames(denseflow_job *job, vf_input_request *request, vf_error *err)
{
    const vf_path output = vf_file_tree_folder(&job->config->tree, job->listed->folder);
    if (!job->config->tree.step && vf_same_file(output.text, job->listed->name))
        return vf_fail(err, VF_ERR_INPUT, "its frames would be written over; choose another -o");
    VF_TRY(vf_frame_files_find(job->listed->name, &job->frames, err));
    if (vf_denseflow_has_extension(job->listed->name))
        vf_notices_add(job->base.order->notices,
                       "%s: warning: even a folder loses its last extension, so its files go to %s",
                       job->listed->name, output.text);
    request->names = (const char *const *)job->frames.paths;
    request->count = job->frames.count;
    return VF_OK;
}

static vf_status open_input(denseflow_job *job, vf_error *err)
{
    vf_input_request request = vf_job_request(&job->base);
    request.as_opencv = true;
    if (job->config->frame_folders)
        VF_TRY(find_frames(job, &request, err));
    else if (vf_is_directory(job->listed->name))
        return vf_fail(
            err, VF_ERR_INPUT,
            "is a directory; add -if if it holds frames, or list its videos in a .txt file");
    return vf_job_open_input(&job->base, &request, err);
}

static vf_status attempt(denseflow_job *job, vf_error *err)
{
    vf_job_base *base = &job->base;
    const vf_file_tree_settings *tree = &job->config->tree;
    const char *folder = job->listed->folder;
    const vf_settings *settings = &base->command->config->settings;
    const vf_analysis_settings *flow = vf_analysis_in(settings, &vf_flow_analysis);
    const bool marks = base->command->listing->is_batch && tree->step;
    if (job->listed->error)
        return vf_fail(err, VF_ERR_INPUT, "%s", job->listed->error);

    VF_TRY(open_input(job, err));
    VF_TRY(vf_job_take_context(base, err));
    VF_TRY(vf_file_tree_open(tree, folder, base->geometry.size,
                             &base->result->written[flow - settings->analyses], &job->clipping,
                             &job->tree, err));
    if (marks)
        VF_TRY(vf_marker_remove(tree->root, folder, err));

    vf_sink *sinks[2] = { vf_file_tree_sink(job->tree) };
    VF_TRY(vf_job_final_status(base, vf_job_run_pipeline(base, base->source, sinks, 1, err), err));
    VF_TRY(vf_file_tree_finish(job->tree, err));
    vf_error warning;
    if (vf_clipping_warning(&job->clipping, tree->bound, &warning))
        vf_job_warn(base->order->notices, job->listed->name, warning.message);
    return marks && !base->result->damaged ? vf_marker_write(tree->root, folder, err) : VF_OK;
}

static void run_job(const vf_command *command, const vf_job_order *order, vf_job_result *result)
{
    *result = (vf_job_result){ .skipped = is_skipped(command, order->listed) };
    if (result->skipped)
        return;
    denseflow_job job = { .base = { .command = command,
                                    .order = order,
                                    .result = result,
                                    .largest_batch = LARGEST_BATCH },
                          .config = config_of(command),
                          .listed = order->listed };
    result->status = attempt(&job, &result->err);
    if (job.tree)
        vf_file_tree_close(job.tree);
    vf_input_close(job.base.source);
    vf_frame_files_free(&job.frames);
}

const vf_job_type vf_denseflow_jobs = { .open = look_for_work,
                                        .run = run_job,
                                        .max_per_gpu = JOBS_PER_GPU };
