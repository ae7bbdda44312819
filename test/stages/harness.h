/* Tests a stage against the oracle:
 *
 *     STAGE_TEST(halve)
 *     {
 *         const vf_planes in = harness_random_planes(size, 1, 0, 255);
 *         const vf_planes out = harness_planes(half, 1);
 *         HARNESS_RUN(be->frame->halve(be, &(vf_halve){ ... }));
 *         expect_plane(out, 0, oracle_shrink(harness_image(in, 0), 1), tolerance);
 *     }
 *
 * The body runs with `be` for each `size` of a list of awkward ones. Pointers are
 * the device's. Memory starts as NaN, with guards around it and between rows and planes, and a test
 * fails if it changes any byte that it does not then claim as a result. */
#ifndef VF_TEST_STAGES_HARNESS_H
#define VF_TEST_STAGES_HARNESS_H

#include "core/arena.h"
#include "test/oracle/image.h"
#include "test/stages/backends.h"
#include "test/support/random.h"

/* Besides being near the oracle's, results must have the bits that the CPU's baseline gives: on
 * every instruction set, or for an exact stage on every back end. A stage that fuses multiplying
 * and adding must give AVX2's bits with AVX-512. */
typedef enum { HARNESS_USUAL, HARNESS_EXACT, HARNESS_FUSED } harness_agreement;
#define STAGE_TEST(name) HARNESS_TEST(name, HARNESS_USUAL)
#define EXACT_STAGE_TEST(name) HARNESS_TEST(name, HARNESS_EXACT)
#define FUSED_STAGE_TEST(name) HARNESS_TEST(name, HARNESS_FUSED)

#define HARNESS_TEST(name, agreement)                                                              \
    static harness_body name##_body;                                                               \
    START_TEST(name)                                                                               \
    {                                                                                              \
        harness_test(test_backend(_i), name##_body, agreement);                                    \
    }                                                                                              \
    END_TEST                                                                                       \
    static void name##_body(vf_backend *be, vf_size size)

typedef void harness_body(vf_backend *be, vf_size size);
void harness_test(vf_backend *be, harness_body *body, harness_agreement agreement);

/* Seeded for each size, so every back end meets the same data. */
extern test_random harness_random;
int harness_between(int low, int high);
/* Each side from 1 to that of limit. */
vf_size harness_size_within(vf_size limit);

/* For product code that plans its own memory, and uploads it during the run. */
vf_arena *harness_arena(void);

/* Memory, to be filled through harness_host() before the run. */
void *harness_memory(size_t bytes);
void *harness_host(const void *device);
vf_planes harness_planes(vf_size size, int count);
vf_byte_planes harness_byte_planes(vf_size size, int count);
vf_flow harness_flow(vf_size size, int count);
/* For the rest of the body, stacks of one size have one pitch and one stride. */
void harness_lay_out_alike(void);

vf_planes harness_random_planes(vf_size size, int count, double low, double high);
vf_byte_planes harness_random_byte_planes(vf_size size, int count);
vf_flow harness_random_flow(vf_size size, int count, double reach);
/* So many different planes, out of order. */
vf_frames harness_random_frames(int count, int planes);
vf_pairs harness_random_pairs(int count, int planes);

/* Uploads all memory, enqueues the calls, downloads all memory and waits. A body does this once. */
#define HARNESS_RUN(...) (harness_begin(), __VA_ARGS__, harness_finish())
void harness_begin(void);
void harness_finish(void);

/* What memory holds now, for the oracle. */
int harness_index(const int *table, int i);
oracle_image harness_image(vf_planes planes, int plane);
oracle_image harness_byte_image(vf_byte_planes planes, int plane);
oracle_flow harness_field(vf_flow flow, int field);

/* Claims memory as a result, or as scratch. The first gives the host's side. */
const void *harness_result(const void *device, size_t bytes);
void harness_scratch(vf_planes planes, int count);

/* Counts a result among those that back ends must agree on, as the functions below do. */
void harness_digest(double result);

/* NaN is near nothing. Those that take planes claim them. */
void expect_near(const char *what, int plane, int x, int y, double got, double want,
                 double tolerance);
void expect_plane(vf_planes got, int plane, oracle_image want, double tolerance);
void expect_byte_plane(vf_byte_planes got, int plane, oracle_image want, double tolerance);
void expect_field(vf_flow got, int field, oracle_flow want, double tolerance);

/* How far off a bilinear sample of values that differ by `range` may be, given that its position in
 * a plane of this size is a float. */
double harness_sampling_error(vf_size size, double range);

#endif
