/* The stages of core/analyses/motion/stages.h that have one right answer. The others are a model
 * with tuned constants, and are tested by their properties. */
#ifndef VF_TEST_ORACLE_MOTION_H
#define VF_TEST_ORACLE_MOTION_H

#include "core/analyses/motion/stages.h"
#include "test/oracle/image.h"

/* One component, from the red, green and blue planes. */
oracle_image oracle_downsample(const oracle_image *rgb, int span, int component);

oracle_image oracle_box_filter(oracle_image in, int radius, vf_box_filter_op op);

#endif
