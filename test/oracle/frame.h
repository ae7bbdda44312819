/* The stages of core/frame/stages.h, and what core/frame/ingest.h makes of them. */
#ifndef VF_TEST_ORACLE_FRAME_H
#define VF_TEST_ORACLE_FRAME_H

#include "core/frame/stages.h"
#include "core/settings.h"
#include "test/oracle/image.h"

oracle_image oracle_convert(const vf_convert *stage, int plane);
/* The filters' tables are in host memory. */
oracle_image oracle_resize(oracle_image in, vf_size size, vf_filter across, vf_filter down);
oracle_image oracle_shrink(oracle_image in, int level);

/* Ingest from first principles, with no rounding. */
oracle_image oracle_ingest(const vf_picture *picture, vf_rect crop, vf_range input_range,
                           int plane);
/* The same with tone mapping. `error` is as in oracle_sdr_colour(). */
oracle_image oracle_ingest_hdr(const vf_picture *picture, vf_rect crop, int plane, double error);
oracle_image oracle_triangle_resize(oracle_image in, vf_size size, bool widened);

#endif
