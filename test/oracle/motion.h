/* The stages of core/motion/stages.h. Stacks of planes are arrays of images in the same order. A
 * result is NaN where it hangs on a comparison so close that rounding may decide it. */
#ifndef VF_TEST_ORACLE_MOTION_H
#define VF_TEST_ORACLE_MOTION_H

#include "core/motion/stages.h"
#include "test/oracle/image.h"

/* One component, from the red, green and blue planes. */
oracle_image oracle_condense(const oracle_image *rgb, int span, int component);

oracle_image oracle_gather(oracle_image in, int radius, vf_gathering gathering);

/* The swing is that of the frame before, already faded. */
vf_camera oracle_camera(const oracle_image *seen, const oracle_image *usual, double swing);
double oracle_relit(double value, int component, double gain);
oracle_image oracle_steadied(oracle_image seen, oracle_image usual, int component,
                             vf_camera camera);

typedef struct {
    oracle_image now[VF_COMPONENTS], model[VF_MODEL_PLANES];
    vf_camera camera;
} oracle_scene;

/* These take only the numbers from the stage. The evidence is left unrounded. */
typedef struct {
    oracle_image planes[VF_VERDICT_PLANES], misfit;
} oracle_verdict;
oracle_verdict oracle_judge(const oracle_scene *scene, const vf_judge *stage,
                            oracle_image evidence_before);

oracle_image oracle_outline(oracle_image restlessness, oracle_image near, oracle_image wide,
                            double bias);

/* Updates the scene's model and returns the cells. */
typedef struct {
    oracle_image mask, flicker, differs, misfit;
} oracle_lesson;
oracle_image oracle_learn(const oracle_scene *scene, const vf_learn *stage,
                          const oracle_lesson *lesson);

#endif
