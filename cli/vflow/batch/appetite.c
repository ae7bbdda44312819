#include "cli/vflow/batch/appetite.h"

#include <math.h>

#include "core/maths.h"
#include "core/motion/events.h"
#include "core/run/budget.h"

/* Frames of this many pixels keep one CPU busy with the rest of their job. */
static const double PIXELS_PER_CPU = 1 << 19;

/* What jobs may need between them at their smallest batch. Larger batches and the frames that wait
 * for them have budgets of their own in core/run/. */
static const double HOST_BYTES = 256 << 20, HOST_BYTES_PER_CPU = 112 << 20;
static const double CARD_BYTES = 2048.0 * (1 << 20);
/* Enough for every job's full batch and ring. */
static const double ROOMY_CARD_BYTES = 3200.0 * (1 << 20);
/* A GPU's lane has a ring for uploads on both sides, and needs room for a batch to be of use. */
static const double RING_BYTES = 40 << 20, USEFUL_CARD_BYTES = 128 << 20;

/* For frames that are decoded ahead of their turn. */
static const double AHEAD_CARD_BYTES = 4096.0 * (1 << 20), AHEAD_BYTES_PER_CPU = 64 << 20;

/* For each pixel of the source: a decoder's reference frames, and those of one CPU's threads. */
static const double DECODER_BYTES = 24, DECODER_BYTES_PER_CPU = 8;
/* For each analysed pixel: the frames that a video's encoder holds, and a heat map. */
static const double ENCODER_BYTES = 130, HEAT_BYTES = 11;

vf_share vf_share_of(const vf_machine *machine, int seats)
{
    const double share = (double)seats / machine->seats;
    /* All budgets shrink together on a small or busy card, so that fewer jobs run at once. */
    const double room =
        machine->cards ? fmin((double)machine->card_bytes / ROOMY_CARD_BYTES, 1) : 1;
    return (vf_share){ .host = share, .device = room * fmin(share * vf_max(machine->cards, 1), 1) };
}

static double host_bytes(const vf_machine *machine, vf_share share)
{
    return share.host * (HOST_BYTES + HOST_BYTES_PER_CPU * machine->config->threads);
}

static double encoder_bytes(const vf_output_settings *output, vf_size analysed)
{
    const bool encodes = output->formats[VF_TO_ANNOTATE] & (VF_ANNOTATE_MP4 | VF_ANNOTATE_MKV);
    return encodes ? (double)vf_area(analysed) * ENCODER_BYTES : 0;
}

/* A still for each area that may have an open event, and the heat map. */
static double motion_bytes(const vf_config *config, vf_size analysed)
{
    const unsigned formats = config->output.formats[VF_TO_MOTION];
    const int stills = formats & VF_MOTION_STILLS ? vf_event_areas(&config->settings) : 0;
    return (double)vf_area(analysed) *
           (3 * stills + (formats & VF_MOTION_HEATMAP ? HEAT_BYTES : 0));
}

static bool fits(const vf_machine *machine, int seats, vf_size source)
{
    const vf_config *config = machine->config;
    const vf_share share = vf_share_of(machine, seats);
    const int cpus = vf_share_cpus(share, config->threads);

    vf_geometry geometry = { 0 };
    vf_footprint least = { 0 };
    /* A job whose frames cannot be cropped or resized will get no further than its decoder. */
    if (vf_geometry_of(&config->settings.framing, source, &geometry, &(vf_error){ 0 }) == VF_OK)
        least = vf_least_footprint(&config->settings, &geometry,
                                   vf_output_products(&config->output, &config->settings), cpus,
                                   !machine->cards);
    const double ring = machine->cards ? RING_BYTES : 0;
    const double decoder = (double)vf_area(source) * (DECODER_BYTES + DECODER_BYTES_PER_CPU * cpus);
    const double sinks =
        encoder_bytes(&config->output, geometry.size) + motion_bytes(config, geometry.size);
    const double on_card = fmax((double)least.device + ring, USEFUL_CARD_BYTES);
    return (double)least.host + ring + decoder + sinks <= host_bytes(machine, share) &&
           (!machine->cards || on_card <= share.device * CARD_BYTES);
}

int vf_seats_for(const vf_machine *machine, vf_size source)
{
    const vf_config *config = machine->config;
    if (config->jobs || !vf_area(source) || !vf_size_allowed(source))
        return 1;
    /* With two jobs, one runs while the other starts or ends. Each listed card wants one too. */
    const int most = vf_max(machine->seats / vf_max(config->device.count, 2), 1);
    const double busy = (double)vf_area(source) / PIXELS_PER_CPU / config->threads;
    int seats = (int)fmax(fmin(round(busy * machine->seats), most), 1);
    while (seats < machine->seats && !fits(machine, seats, source))
        seats++;
    return seats;
}

int vf_decoder_cpus(const vf_machine *machine, int seats, vf_size source, size_t later)
{
    const int all = machine->config->threads;
    const vf_share share = vf_share_of(machine, seats);
    const double spare = all / ((double)later + 1);
    const double affordable =
        host_bytes(machine, share) / 4 / (DECODER_BYTES_PER_CPU * fmax((double)vf_area(source), 1));
    return vf_max(vf_share_cpus(share, all), (int)fmin(spare, affordable));
}

size_t vf_bytes_for_decoding(const vf_config *config, vf_share share, bool on_gpu)
{
    if (on_gpu)
        return (size_t)(share.device * AHEAD_CARD_BYTES);
    /* On the CPU these take far longer than decoding, unless most frames are passed over. */
    const vf_settings *settings = &config->settings;
    const bool takes_all = settings->selection.every == 1 && settings->selection.fps <= 0;
    if (takes_all &&
        (settings->flow.enabled || (settings->detect.enabled && !settings->detect.only_in_motion)))
        return 0;
    return (size_t)(share.host * AHEAD_BYTES_PER_CPU * config->threads);
}
