#include "core/train/mining.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/train/augment.h"
#include "core/train/random.h"

typedef struct {
    float merit;
    uint64_t name; /* settles ties, so that the order of the images does not matter */
    int row;
} find;

typedef struct {
    const vf_model *model;
    vf_mining_settings mining;
    pthread_mutex_t lock;
    vf_samples rows;
    find *heap; /* of the best so far, with the worst on top */
    _Atomic float worst;
} mine;

static bool is_worse(find a, find b)
{
    return a.merit < b.merit || (a.merit == b.merit && a.name < b.name);
}

static void replace_worst(mine *m, find better)
{
    int at = 0;
    for (int child = 1; child < m->mining.wanted; at = child, child = 2 * at + 1) {
        child += child + 1 < m->mining.wanted && is_worse(m->heap[child + 1], m->heap[child]);
        if (!is_worse(m->heap[child], better))
            break;
        m->heap[at] = m->heap[child];
    }
    m->heap[at] = better;
    m->worst = m->heap[0].merit;
}

static bool is_peak(const float *scores, vf_size size, int x, int y)
{
    for (int j = vf_max(y - 1, 0); j <= vf_min(y + 1, size.height - 1); j++)
        for (int i = vf_max(x - 1, 0); i <= vf_min(x + 1, size.width - 1); i++)
            if (scores[j * size.width + i] > scores[y * size.width + x])
                return false;
    return true;
}

static void mine_scale(mine *m, const vf_train_detector *viewer, const vf_scale *scale,
                       uint64_t seed)
{
    const float *scores = viewer->scores + scale->first_window;
    for (size_t i = 0; i < vf_area(scale->windows); i++) {
        if (scores[i] == VF_NO_SCORE)
            continue;
        const int x = (int)(i % (size_t)scale->windows.width),
                  y = (int)(i / (size_t)scale->windows.width);
        const uint64_t name = vf_seed_for(seed, scale->first_window + i);
        find found = { m->mining.at_random ? (float)name : scores[i], name, 0 };
        if (found.merit < m->worst ||
            !(m->mining.at_random || is_peak(scores, scale->windows, x, y)))
            continue;
        pthread_mutex_lock(&m->lock);
        if (is_worse(m->heap[0], found)) {
            found.row = m->heap[0].row;
            vf_sample_take(vf_sample_at(&m->rows, found.row), &viewer->search, scale, x, y);
            replace_worst(m, found);
        }
        pthread_mutex_unlock(&m->lock);
    }
}

static void turn_over(vf_byte_planes frame)
{
    for (int plane = 0; plane < VF_COLOUR_PLANES; plane++) {
        for (int y = 0; y < frame.height; y++) {
            uint8_t *left = vf_byte_row(frame, plane, y), *right = left + frame.width - 1;
            for (; left < right; left++, right--) {
                const uint8_t swapped = *left;
                *left = *right;
                *right = swapped;
            }
        }
    }
}

static vf_status mine_image(void *context, vf_train_detector *viewer, int index,
                            vf_byte_planes frame, vf_error *err)
{
    mine *m = context;
    uint64_t seed = vf_seed_for(m->mining.seed, (uint64_t)index);
    if (vf_random_below(&seed, 2))
        turn_over(frame);
    if (m->mining.augment)
        vf_augment(frame, &seed);
    vf_maybe_drop_colour(frame, &seed);
    /* A coarse step covers as much ground for less; random windows need hardly any. */
    const double step = 1 + vf_random(&seed, 1, 1.5) * (m->mining.at_random ? 0.4 : 0.1);
    /* Enlarged scales cost the most and show the least, so each image gets only some of them. */
    const double enlargement = fmax(m->model->object.height / (double)m->model->min_height, 1);
    const double least =
        m->model->min_height * pow(enlargement, m->mining.at_random ? 0 : vf_random(&seed, 0, 1));
    VF_TRY(vf_train_detector_begin(viewer, m->model, frame,
                                   (vf_search_range){ least, .step = step }, err));
    for (int i = 0; i < viewer->search.scale_count; i++)
        mine_scale(m, viewer,
                   vf_search_pass(&viewer->search, viewer->be, i, viewer->scores).on_host, seed);
    return VF_OK;
}

static int by_merit(const void *a, const void *b)
{
    return is_worse(*(const find *)a, *(const find *)b) -
           is_worse(*(const find *)b, *(const find *)a);
}

static vf_status keep_finds(mine *m, vf_samples *samples, vf_error *err)
{
    VF_TRY(vf_samples_reserve(samples, m->mining.wanted, err));
    qsort(m->heap, (size_t)m->mining.wanted, sizeof *m->heap, by_merit);
    for (int i = 0; i < m->mining.wanted && m->heap[i].merit != VF_NO_SCORE; i++)
        memcpy(vf_sample_at(samples, samples->count++), vf_sample_at(&m->rows, m->heap[i].row),
               samples->row_bytes);
    return VF_OK;
}

vf_status vf_mine(const vf_model *model, const vf_images *images, vf_mining_settings mining,
                  const vf_train_context *workshop, vf_samples *samples, vf_error *err)
{
    mine m = { model,
               mining,
               PTHREAD_MUTEX_INITIALIZER,
               vf_samples_for(model),
               calloc((size_t)mining.wanted, sizeof *m.heap),
               VF_NO_SCORE };
    if (!m.heap)
        return vf_fail_memory(err);
    for (int i = 0; i < mining.wanted; i++)
        m.heap[i] = (find){ VF_NO_SCORE, 0, i };
    vf_status status = vf_samples_reserve(&m.rows, mining.wanted, err);
    if (status == VF_OK)
        status =
            vf_visit_images(images, mining.at_random ? "taking negatives" : "mining hard negatives",
                            workshop, mine_image, &m, err);
    if (status == VF_OK)
        status = keep_finds(&m, samples, err);
    free(m.rows.rows);
    free(m.heap);
    return status;
}
