#include "cli/vflow/batch/lanes.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/vflow/batch/appetite.h"
#include "core/maths.h"

typedef struct vf_kept_lane {
    vf_device device;
    int listed; /* its card's place in the user's list */
    int seats;  /* of its latest job, whose memory it keeps; 0 while it is closed */
    bool busy;
    bool live; /* its job took it without seats */
} lane;

struct vf_lanes {
    vf_machine machine;
    vf_width width;
    vf_pool *pool;
    vf_device_list devices;
    bool settled;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t tickets, served;
    int free_seats, kept_seats;
    int running, peak;
    int live;               /* busy lanes that are live */
    int load[VF_MAX_CARDS]; /* seats, by place in the list */
    lane all[];
};

static void open_lane(vf_lanes *lanes, lane *l, int seats)
{
    const vf_device_choice choice = { lanes->devices.kind, lanes->devices.cards[l->listed] };
    if (!l->seats)
        vf_device_start(&l->device, choice, lanes->pool);
    lanes->kept_seats += seats - l->seats;
    l->seats = seats;
}

static bool close_lane(vf_lanes *lanes, lane *l)
{
    const bool closed = !l->seats || vf_device_close(&l->device);
    lanes->kept_seats -= l->seats;
    l->seats = 0;
    return closed;
}

vf_status vf_lanes_open(const vf_config *config, bool needs_device, vf_pool *pool, vf_width width,
                        vf_lanes **opened, vf_error *err)
{
    vf_lanes *lanes = calloc(1, sizeof *lanes + (size_t)width.most * sizeof(lane));
    if (!lanes)
        return vf_fail_memory(err);
    lanes->machine =
        (vf_machine){ .config = config, .seats = width.seated, .is_mixed = width.is_mixed };
    if (vf_memory_is_short(config))
        vf_return_freed_memory();
    lanes->width = width;
    lanes->pool = pool;
    lanes->devices = config->device;
    lanes->devices.count = vf_min(lanes->devices.count, width.seated);
    if (!needs_device)
        lanes->devices.kind = VF_DEVICE_CPU;
    pthread_mutex_init(&lanes->lock, NULL);
    pthread_cond_init(&lanes->changed, NULL);
    lanes->free_seats = width.seated;
    for (int i = 0; i < width.most; i++)
        lanes->all[i].listed = i % lanes->devices.count;
    open_lane(lanes, &lanes->all[0], 1);
    *opened = lanes;
    return VF_OK;
}

bool vf_lanes_close(vf_lanes *lanes)
{
    for (int i = 0; i < lanes->width.most; i++)
        if (!close_lane(lanes, &lanes->all[i]))
            return false;
    pthread_cond_destroy(&lanes->changed);
    pthread_mutex_destroy(&lanes->lock);
    free(lanes);
    return true;
}

static int different_cards(const vf_device_list *devices)
{
    int count = 0;
    for (int i = 0; i < devices->count; i++) {
        int first = 0;
        while (devices->cards[first] != devices->cards[i])
            first++;
        count += first == i;
    }
    return count;
}

vf_status vf_lanes_settle(vf_lanes *lanes, const char **fallback, vf_error *err)
{
    *fallback = NULL;
    if (lanes->settled)
        return VF_OK;
    vf_backend *be;
    VF_TRY(vf_device_get(&lanes->all[0].device, &be, fallback, err));
    lanes->devices.kind = be->host_is_device ? VF_DEVICE_CPU : VF_DEVICE_CUDA;
    lanes->machine.cards = be->host_is_device ? 0 : different_cards(&lanes->devices);
    /* Cards are slow to start, so they do that together. */
    for (int i = 1; i < lanes->devices.count; i++)
        open_lane(lanes, &lanes->all[i], 1);
    lanes->machine.card_bytes = be->ops->available(be);
    for (int i = 1; i < lanes->devices.count; i++) {
        VF_TRY(vf_device_get(&lanes->all[i].device, &be, fallback, err));
        lanes->machine.card_bytes = MIN(lanes->machine.card_bytes, be->ops->available(be));
    }
    lanes->settled = true;
    return VF_OK;
}

int vf_lanes_cards(const vf_lanes *lanes)
{
    return lanes->machine.cards;
}

int vf_lanes_peak(vf_lanes *lanes)
{
    pthread_mutex_lock(&lanes->lock);
    const int peak = lanes->peak;
    pthread_mutex_unlock(&lanes->lock);
    return peak;
}

/* In turn, so that small jobs cannot keep a large one waiting for ever. */
static void take_seats(vf_lanes *lanes, int seats)
{
    pthread_mutex_lock(&lanes->lock);
    const size_t ticket = lanes->tickets++;
    while (ticket != lanes->served || lanes->free_seats < seats)
        pthread_cond_wait(&lanes->changed, &lanes->lock);
    lanes->served++;
    lanes->free_seats -= seats;
    pthread_cond_broadcast(&lanes->changed);
    pthread_mutex_unlock(&lanes->lock);
}

static void return_seats(vf_claim *claim)
{
    vf_lanes *lanes = claim->lanes;
    pthread_mutex_lock(&lanes->lock);
    lanes->free_seats += claim->seats;
    pthread_cond_broadcast(&lanes->changed);
    pthread_mutex_unlock(&lanes->lock);
    claim->seats = 0;
}

/* Divided so that a live input gets what a file would, or less where all live inputs would have
 * more than the machine between them. */
static vf_machine machine_for_live(vf_lanes *lanes, int seats)
{
    pthread_mutex_lock(&lanes->lock);
    const int live = vf_max(lanes->live, lanes->width.live);
    pthread_mutex_unlock(&lanes->lock);
    vf_machine divided = lanes->machine;
    divided.seats = vf_max(divided.seats, live * seats);
    return divided;
}

int vf_claim_seats(void *gate, vf_size source, vf_source_kind kind)
{
    vf_claim *claim = gate;
    const vf_machine *machine = &claim->lanes->machine;
    if (kind != VF_SOURCE_FILE)
        claim->seatless = kind == VF_SOURCE_LIVE;
    if (kind == VF_SOURCE_LIVE && claim->is_live)
        *claim->is_live = true;

    /* A header may have understated the size. Once the job has its lane, it is too late. */
    const int seats =
        claim->lane ? claim->lane->seats : vf_max(vf_seats_for(machine, source), claim->seats);
    if (claim->seatless || seats > claim->seats)
        return_seats(claim);
    if (!claim->seatless && !claim->seats) {
        take_seats(claim->lanes, seats);
        claim->seats = seats;
    }
    const int cpus = vf_decoder_cpus(machine, seats, source, claim->later);
    if (!claim->seatless)
        return cpus;
    const vf_machine divided = machine_for_live(claim->lanes, seats);
    return vf_min(cpus, vf_affordable_decoder_cpus(vf_share_of(&divided, seats, source), source));
}

vf_status vf_claim_check_memory(void *gate, vf_size source, size_t decoder_bytes, vf_error *err)
{
    vf_lanes *lanes = ((vf_claim *)gate)->lanes;
    vf_machine machine = lanes->machine;
    const vf_status status = vf_check_memory(&machine, source, decoder_bytes, err);
    if (status == VF_OK || lanes->settled)
        return status;
    /* Only now is it worth waiting to learn whether a GPU will hold the plan. */
    vf_backend *be;
    const char *fallback;
    VF_TRY(vf_device_get(&lanes->all[0].device, &be, &fallback, err));
    machine.cards = !be->host_is_device;
    return vf_check_memory(&machine, source, decoder_bytes, err);
}

/* On the least busy card, and there one whose memory is the right size if there is any. */
static lane *best_idle_lane(vf_lanes *lanes, int seats)
{
    lane *best = lanes->all;
    int least = INT_MAX;
    for (lane *l = lanes->all; l < lanes->all + lanes->width.most; l++) {
        const int cost = 2 * lanes->load[l->listed] + (l->seats != seats);
        if (!l->busy && cost < least) {
            best = l;
            least = cost;
        }
    }
    return best;
}

/* Closes idle lanes while all together keep more memory than the machine's seats are worth. */
static lane *take_lane(vf_lanes *lanes, int seats, bool live)
{
    pthread_mutex_lock(&lanes->lock);
    lane *taken = best_idle_lane(lanes, seats);
    taken->busy = true;
    taken->live = live;
    lanes->live += live;
    if (taken->seats > seats)
        close_lane(lanes, taken);
    open_lane(lanes, taken, seats);
    for (int i = 0; i < lanes->width.most && lanes->kept_seats > lanes->machine.seats + lanes->live;
         i++)
        if (!lanes->all[i].busy)
            close_lane(lanes, &lanes->all[i]);
    lanes->load[taken->listed] += seats;
    lanes->peak = vf_max(lanes->peak, ++lanes->running);
    pthread_mutex_unlock(&lanes->lock);
    return taken;
}

vf_status vf_claim_lane(vf_claim *claim, vf_size source, vf_backend **be, vf_share *share,
                        vf_error *err)
{
    vf_lanes *lanes = claim->lanes;
    vf_claim_seats(claim, source, VF_SOURCE_FILE);
    if (!claim->lane)
        claim->lane = take_lane(lanes, vf_max(claim->seats, 1), claim->seatless);
    const int seats = claim->seatless ? vf_seats_for(&lanes->machine, source) : claim->seats;
    const vf_machine machine = claim->seatless ? machine_for_live(lanes, seats) : lanes->machine;
    *share = vf_share_of(&machine, seats, source);
    const char *fallback;
    return vf_device_get(&claim->lane->device, be, &fallback, err);
}

void vf_claim_release(vf_claim *claim)
{
    vf_lanes *lanes = claim->lanes;
    pthread_mutex_lock(&lanes->lock);
    if (claim->lane) {
        claim->lane->busy = false;
        lanes->load[claim->lane->listed] -= claim->lane->seats;
        lanes->live -= claim->lane->live;
        lanes->running--;
    }
    pthread_mutex_unlock(&lanes->lock);
    claim->lane = NULL;
    return_seats(claim);
}
