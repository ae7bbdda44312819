#include "cli/vflow/context_pool.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/vflow/estimate.h"
#include "core/maths.h"

typedef struct vf_device_context {
    vf_device device;
    int listed; /* its card's place in the user's list */
    int seats;  /* of its latest job, whose memory it keeps; 0 while it is closed */
    bool busy;
    bool live; /* its job took it without seats */
} lane;

struct vf_context_pool {
    vf_machine machine;
    vf_concurrency width;
    vf_pool *pool;
    vf_device_list devices;
    bool settled;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t tickets, served;
    int free_seats, kept_seats;
    int running, peak;
    int live;              /* busy lanes that are live */
    int load[VF_MAX_GPUS]; /* seats, by place in the list */
    lane all[];
};

static void open_lane(vf_context_pool *contexts, lane *l, int seats)
{
    const vf_device_choice choice = { contexts->devices.kind, contexts->devices.gpus[l->listed] };
    if (!l->seats)
        vf_device_start(&l->device, choice, contexts->pool);
    contexts->kept_seats += seats - l->seats;
    l->seats = seats;
}

static bool close_lane(vf_context_pool *contexts, lane *l)
{
    const bool closed = !l->seats || vf_device_close(&l->device);
    contexts->kept_seats -= l->seats;
    l->seats = 0;
    return closed;
}

vf_status vf_context_pool_open(const vf_config *config, bool needs_device, vf_pool *pool,
                               vf_concurrency width, vf_context_pool **opened, vf_error *err)
{
    vf_context_pool *contexts = calloc(1, sizeof *contexts + (size_t)width.most * sizeof(lane));
    if (!contexts)
        return vf_fail_memory(err);
    contexts->machine =
        (vf_machine){ .config = config, .seats = width.seated, .is_mixed = width.is_mixed };
    if (vf_memory_is_short(config))
        vf_return_freed_memory();
    contexts->width = width;
    contexts->pool = pool;
    contexts->devices = config->device;
    contexts->devices.count = vf_min(contexts->devices.count, width.seated);
    if (!needs_device)
        contexts->devices.kind = VF_DEVICE_CPU;
    pthread_mutex_init(&contexts->lock, NULL);
    pthread_cond_init(&contexts->changed, NULL);
    contexts->free_seats = width.seated;
    for (int i = 0; i < width.most; i++)
        contexts->all[i].listed = i % contexts->devices.count;
    open_lane(contexts, &contexts->all[0], 1);
    *opened = contexts;
    return VF_OK;
}

bool vf_context_pool_close(vf_context_pool *contexts)
{
    for (int i = 0; i < contexts->width.most; i++)
        if (!close_lane(contexts, &contexts->all[i]))
            return false;
    pthread_cond_destroy(&contexts->changed);
    pthread_mutex_destroy(&contexts->lock);
    free(contexts);
    return true;
}

static int different_cards(const vf_device_list *devices)
{
    int count = 0;
    for (int i = 0; i < devices->count; i++) {
        int first = 0;
        while (devices->gpus[first] != devices->gpus[i])
            first++;
        count += first == i;
    }
    return count;
}

vf_status vf_context_pool_wait(vf_context_pool *contexts, const char **fallback, vf_error *err)
{
    *fallback = NULL;
    if (contexts->settled)
        return VF_OK;
    vf_backend *be;
    VF_TRY(vf_device_get(&contexts->all[0].device, &be, fallback, err));
    contexts->devices.kind = be->host_is_device ? VF_DEVICE_CPU : VF_DEVICE_CUDA;
    contexts->machine.gpus = be->host_is_device ? 0 : different_cards(&contexts->devices);
    /* Cards are slow to start, so they do that together. */
    for (int i = 1; i < contexts->devices.count; i++)
        open_lane(contexts, &contexts->all[i], 1);
    contexts->machine.card_bytes = be->ops->available(be);
    for (int i = 1; i < contexts->devices.count; i++) {
        VF_TRY(vf_device_get(&contexts->all[i].device, &be, fallback, err));
        contexts->machine.card_bytes = MIN(contexts->machine.card_bytes, be->ops->available(be));
    }
    contexts->settled = true;
    return VF_OK;
}

int vf_context_pool_gpus(const vf_context_pool *contexts)
{
    return contexts->machine.gpus;
}

int vf_context_pool_peak(vf_context_pool *contexts)
{
    pthread_mutex_lock(&contexts->lock);
    const int peak = contexts->peak;
    pthread_mutex_unlock(&contexts->lock);
    return peak;
}

/* In turn, so that small jobs cannot keep a large one waiting for ever. */
static void take_seats(vf_context_pool *contexts, int seats)
{
    pthread_mutex_lock(&contexts->lock);
    const size_t ticket = contexts->tickets++;
    while (ticket != contexts->served || contexts->free_seats < seats)
        pthread_cond_wait(&contexts->changed, &contexts->lock);
    contexts->served++;
    contexts->free_seats -= seats;
    pthread_cond_broadcast(&contexts->changed);
    pthread_mutex_unlock(&contexts->lock);
}

static void return_seats(vf_reservation *reservation)
{
    vf_context_pool *contexts = reservation->contexts;
    pthread_mutex_lock(&contexts->lock);
    contexts->free_seats += reservation->seats;
    pthread_cond_broadcast(&contexts->changed);
    pthread_mutex_unlock(&contexts->lock);
    reservation->seats = 0;
}

/* Divided so that a live input gets what a file would, or less where all live inputs would have
 * more than the machine between them. */
static vf_machine machine_for_live(vf_context_pool *contexts, int seats)
{
    pthread_mutex_lock(&contexts->lock);
    const int live = vf_max(contexts->live, contexts->width.live);
    pthread_mutex_unlock(&contexts->lock);
    vf_machine divided = contexts->machine;
    divided.seats = vf_max(divided.seats, live * seats);
    return divided;
}

int vf_reserve_quota(void *gate, vf_size source, vf_source_kind kind)
{
    vf_reservation *reservation = gate;
    const vf_machine *machine = &reservation->contexts->machine;
    if (kind != VF_SOURCE_FILE)
        reservation->seatless = kind == VF_SOURCE_LIVE;
    if (kind == VF_SOURCE_LIVE && reservation->is_live)
        *reservation->is_live = true;

    /* A header may have understated the size. Once the job has its lane, it is too late. */
    const int seats = reservation->lane ? reservation->lane->seats
                                        : vf_max(vf_quota_for(machine, source), reservation->seats);
    if (reservation->seatless || seats > reservation->seats)
        return_seats(reservation);
    if (!reservation->seatless && !reservation->seats) {
        take_seats(reservation->contexts, seats);
        reservation->seats = seats;
    }
    const int cpus = vf_decoder_cpus(machine, seats, source, reservation->later);
    if (!reservation->seatless)
        return cpus;
    const vf_machine divided = machine_for_live(reservation->contexts, seats);
    return vf_min(cpus, vf_affordable_decoder_cpus(vf_share_of(&divided, seats, source), source));
}

vf_status vf_reservation_check_memory(void *gate, vf_size source, size_t decoder_bytes,
                                      vf_error *err)
{
    vf_context_pool *contexts = ((vf_reservation *)gate)->contexts;
    vf_machine machine = contexts->machine;
    const vf_status status = vf_check_memory(&machine, source, decoder_bytes, err);
    if (status == VF_OK || contexts->settled)
        return status;
    /* Only now is it worth waiting to learn whether a GPU will hold the plan. */
    vf_backend *be;
    const char *fallback;
    VF_TRY(vf_device_get(&contexts->all[0].device, &be, &fallback, err));
    machine.gpus = !be->host_is_device;
    return vf_check_memory(&machine, source, decoder_bytes, err);
}

/* On the least busy card, and there one whose memory is the right size if there is any. */
static lane *best_idle_lane(vf_context_pool *contexts, int seats)
{
    lane *best = contexts->all;
    int least = INT_MAX;
    for (lane *l = contexts->all; l < contexts->all + contexts->width.most; l++) {
        const int cost = 2 * contexts->load[l->listed] + (l->seats != seats);
        if (!l->busy && cost < least) {
            best = l;
            least = cost;
        }
    }
    return best;
}

/* Closes idle lanes while all together keep more memory than the machine's seats are worth. */
static lane *take_lane(vf_context_pool *contexts, int seats, bool live)
{
    pthread_mutex_lock(&contexts->lock);
    lane *taken = best_idle_lane(contexts, seats);
    taken->busy = true;
    taken->live = live;
    contexts->live += live;
    if (taken->seats > seats)
        close_lane(contexts, taken);
    open_lane(contexts, taken, seats);
    for (int i = 0; i < contexts->width.most &&
                    contexts->kept_seats > contexts->machine.seats + contexts->live;
         i++)
        if (!contexts->all[i].busy)
            close_lane(contexts, &contexts->all[i]);
    contexts->load[taken->listed] += seats;
    contexts->peak = vf_max(contexts->peak, ++contexts->running);
    pthread_mutex_unlock(&contexts->lock);
    return taken;
}

vf_status vf_reserve_context(vf_reservation *reservation, vf_size source, vf_backend **be,
                             vf_share *share, vf_error *err)
{
    vf_context_pool *contexts = reservation->contexts;
    vf_reserve_quota(reservation, source, VF_SOURCE_FILE);
    if (!reservation->lane)
        reservation->lane =
            take_lane(contexts, vf_max(reservation->seats, 1), reservation->seatless);
    const int seats =
        reservation->seatless ? vf_quota_for(&contexts->machine, source) : reservation->seats;
    const vf_machine machine =
        reservation->seatless ? machine_for_live(contexts, seats) : contexts->machine;
    *share = vf_share_of(&machine, seats, source);
    const char *fallback;
    return vf_device_get(&reservation->lane->device, be, &fallback, err);
}

void vf_reservation_release(vf_reservation *reservation)
{
    vf_context_pool *contexts = reservation->contexts;
    pthread_mutex_lock(&contexts->lock);
    if (reservation->lane) {
        reservation->lane->busy = false;
        contexts->load[reservation->lane->listed] -= reservation->lane->seats;
        contexts->live -= reservation->lane->live;
        contexts->running--;
    }
    pthread_mutex_unlock(&contexts->lock);
    reservation->lane = NULL;
    return_seats(reservation);
}
