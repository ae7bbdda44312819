#include "cli/vflow/estimate.h"

#include "core/analyses/detect/detect.h"
#include "core/analyses/flow/flow.h"
#include <limits.h>
#include <math.h>

#include "core/graph/budget.h"
#include "core/maths.h"

/* Frames of this many pixels keep one CPU busy with the rest of their job. */
static const double PIXELS_PER_CPU = 1 << 19;

/* A GPU's context has an upload ring on the host and on the device, and needs room for a batch. */
static const double RING_BYTES = 40 << 20, MIN_GPU_BYTES = 128 << 20;

/* For each pixel of the source: a decoder's reference frames, and those of one CPU's threads. */
static const double DECODER_BYTES = 24, DECODER_BYTES_PER_CPU = 8;
/* Under a limit, the same must also cover samples of 10 bits. */
static const double DEEP_SAMPLES = 2;
/* For each analysed pixel: the frames that a video's encoder holds, and a heat map. */
static const double ENCODER_BYTES = 105, HEAT_BYTES = 11;
/* What is in memory before any job: the program and its libraries, a stack for each of the pool's
 * threads, and CUDA's own for each GPU. */
static const double PROGRAM_BYTES = 36 << 20, STACK_BYTES = 1 << 19, CUDA_BYTES = 320 << 20;
/* A job probes its input, which may decode frames, before its size is known. */
static const double PROBING_BYTES = 96 << 20;

/* The memory that all jobs have between them. */
static double bytes_for_jobs(const vf_config *config, int gpus)
{
    return config->memory.available - PROGRAM_BYTES - STACK_BYTES * config->threads -
           CUDA_BYTES * gpus;
}

int vf_max_opening_jobs(const vf_config *config)
{
    return (int)fmax(fmin(bytes_for_jobs(config, 0) / PROBING_BYTES, INT_MAX), 1);
}

bool vf_memory_is_short(const vf_config *config)
{
    double wanted = 0;
    for (vf_budget budget = 0; budget < VF_BUDGETS; budget++)
        wanted += vf_host_budget(budget, (vf_share){ .host = 1 }, config->threads);
    return bytes_for_jobs(config, 0) < wanted;
}

/* A video's encoder, a still for each area that may have an open event, and a job's pictures. */
static double writing_bytes(const vf_settings *settings, vf_size analysed)
{
    const vf_file_specs wanted = vf_wanted_files(settings);
    double per_pixel = 0;
    for (const vf_file_spec *const *spec = wanted.items; *spec; spec++) {
        const vf_output *output = (*spec)->set->output;
        if ((*spec)->format->is_video)
            per_pixel += ENCODER_BYTES;
        else if (output->type == VF_IMAGE && output->rate == VF_PER_EVENT)
            per_pixel += 3 * vf_max(settings->regions.count, 1);
        else if (output->rate == VF_PER_JOB && !output->size.width)
            per_pixel += HEAT_BYTES;
    }
    return per_pixel * (double)vf_area(analysed);
}

/* A job's memory apart from its decoder, with batches of one frame. */
static vf_footprint least_footprint(const vf_machine *machine, vf_size source, int slots)
{
    const vf_config *config = machine->config;
    const vf_inputs inputs = vf_job_writer_inputs(&config->settings);
    vf_geometry geometry = { 0 };
    vf_footprint least = { 0 };
    /* A job whose frames cannot be cropped or resized will get no further than its decoder. */
    if (vf_area(source) && vf_size_allowed(source) &&
        vf_geometry_of(&config->settings.framing, source, &geometry, &(vf_error){ 0 }) == VF_OK)
        least = vf_least_footprint(&config->settings, &geometry, &inputs, slots, !machine->gpus);
    const double ring = machine->gpus ? RING_BYTES : 0;
    const double sinks = writing_bytes(&config->settings, geometry.size);
    return (vf_footprint){ least.host + (size_t)(ring + sinks), least.device + (size_t)ring };
}

static vf_share fractions_of(const vf_machine *machine, int quota)
{
    const double share = (double)quota / machine->units;
    /* All budgets shrink together on a GPU that cannot hold every job's full batch and a quarter
     * more for the rings, so that fewer jobs run at once. */
    const double ample = 1.25 * vf_device_budget(VF_BUDGET_BATCHES, (vf_share){ .device = 1 });
    const double room = machine->gpus ? fmin((double)machine->gpu_bytes / ample, 1) : 1;
    return (vf_share){ .host = share, .device = room * fmin(share * vf_max(machine->gpus, 1), 1) };
}

/* What the host must have for a job with one decoder thread and one slot. */
static double minimum_bytes(const vf_machine *machine, vf_size source)
{
    return (double)least_footprint(machine, source, 1).host +
           (double)vf_area(source) * DECODER_BYTES * DEEP_SAMPLES;
}

/* Files and live inputs each divide all of the units, so each group gets half of the memory. */
static double bytes_for_units(const vf_machine *machine)
{
    return bytes_for_jobs(machine->config, machine->gpus) / (machine->is_mixed ? 2 : 1);
}

vf_share vf_share_of(const vf_machine *machine, int quota, vf_size source)
{
    vf_share share = fractions_of(machine, quota);
    share.headroom =
        fmax(share.host * bytes_for_units(machine) - minimum_bytes(machine, source), 1);
    share.most = fmax(machine->config->memory.limit - PROGRAM_BYTES, 1);
    return share;
}

vf_status vf_check_memory(const vf_machine *machine, vf_size source, size_t decoder_bytes,
                          vf_error *err)
{
    const double limit = machine->config->memory.limit;
    const double needed =
        PROGRAM_BYTES + (double)decoder_bytes + (double)least_footprint(machine, source, 1).host;
    if (needed <= limit)
        return VF_OK;
    return vf_fail(err, VF_ERR_MEMORY,
                   "frames of %dx%d need about %zu MB of memory, but the cgroup's limit is "
                   "%zu MB; raise it%s",
                   source.width, source.height, vf_megabytes_for((size_t)needed),
                   (size_t)limit / VF_MEGABYTE,
                   PROGRAM_BYTES + (double)decoder_bytes < limit ? ", or try --short-side" : "");
}

static bool fits(const vf_machine *machine, int quota, vf_size source)
{
    const int all = machine->config->threads;
    const vf_share share = fractions_of(machine, quota);
    const int cpus = vf_share_cpus(share, all);
    const vf_footprint least = least_footprint(machine, source, vf_slots_for(1, cpus));
    const double decoder = (double)vf_area(source) * (DECODER_BYTES + DECODER_BYTES_PER_CPU * cpus);
    return (double)least.host + decoder <= vf_host_budget(VF_BUDGET_MINIMUM, share, all) &&
           (!machine->gpus || fmax((double)least.device, MIN_GPU_BYTES) <=
                                  vf_device_budget(VF_BUDGET_MINIMUM, share));
}

/* The least quota whose part of the host's memory holds the job's minimum, or else all units. */
static int quota_within_limit(const vf_machine *machine, vf_size source)
{
    const double part = minimum_bytes(machine, source) / fmax(bytes_for_units(machine), 1);
    return (int)fmax(ceil(fmin(part, 1) * machine->units), 1);
}

int vf_quota_for(const vf_machine *machine, vf_size source)
{
    const vf_config *config = machine->config;
    if (!vf_area(source) || !vf_size_allowed(source))
        return 1;
    const int fewest = quota_within_limit(machine, source);
    if (config->jobs)
        return fewest;
    /* With two jobs, one runs while the other starts or ends. Each listed GPU wants one too. */
    const int most = vf_max(machine->units / vf_max(config->device.count, 2), 1);
    const double busy = (double)vf_area(source) / PIXELS_PER_CPU / config->threads;
    int quota = (int)fmax(fmin(round(busy * machine->units), most), fewest);
    while (quota < machine->units && !fits(machine, quota, source))
        quota++;
    return quota;
}

int vf_affordable_decoder_cpus(vf_share share, vf_size source)
{
    const double each = DECODER_BYTES_PER_CPU * DEEP_SAMPLES * fmax((double)vf_area(source), 1);
    return (int)fmin(1 + vf_headroom_for(VF_BUDGET_DECODER_THREADS, share) / each, INT_MAX);
}

int vf_decoder_cpus(const vf_machine *machine, int quota, vf_size source, size_t later)
{
    const int all = machine->config->threads;
    const vf_share share = vf_share_of(machine, quota, source);
    const double bytes_per_cpu = DECODER_BYTES_PER_CPU * fmax((double)vf_area(source), 1);
    const double idle = all / ((double)later + 1);
    const double affordable = vf_host_budget(VF_BUDGET_DECODER_THREADS, share, all) / bytes_per_cpu;
    const double wanted = fmax(vf_share_cpus(share, all), fmin(idle, affordable));
    return vf_min((int)wanted, vf_affordable_decoder_cpus(share, source));
}

size_t vf_bytes_for_decoding(const vf_config *config, vf_share share, bool on_gpu)
{
    if (on_gpu)
        return (size_t)vf_device_budget(VF_BUDGET_DECODING_AHEAD, share);
    /* On the CPU, flow and detection take far longer than decoding, unless most frames are skipped.
     */
    const vf_settings *settings = &config->settings;
    const bool takes_all = settings->selection.every == 1 && settings->selection.fps <= 0;
    if (takes_all &&
        (vf_is_enabled(settings, &vf_flow_analysis) ||
         (vf_is_enabled(settings, &vf_detect_analysis) && !VF_SETTINGS_OF(settings, detect)->gate)))
        return 0;
    return vf_limited_budget(VF_BUDGET_DECODING_AHEAD, share, config->threads);
}
