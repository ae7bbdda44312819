/* Rendered pairs of frames with known flow, of the sort that benchmarks lack: plain, faint, slow or
 * noisy. In each, one part moves by a single vector and the rest is still. */
#ifndef VF_TEST_SUPPORT_SCENES_H
#define VF_TEST_SUPPORT_SCENES_H

#include <stdbool.h>

enum { SCENE_WIDTH = 384, SCENE_HEIGHT = 288, SCENE_COUNT = 11 };

/* Mean end-point errors in pixels, away from the outline between the parts. 0 for a missing part.
 */
typedef struct {
    double still, moving;
} scene_errors;

typedef struct {
    const char *name;
    /* How far a place in frame 0 or 1 lies inside the moving part; negative outside it. */
    double (*depth)(double x, double y, int frame);
    double u, v;
    double background, grey; /* of the still part and of the moving one */
    double contrast,
        noise;           /* standard deviations: of the moving part's texture, and of all pixels */
    scene_errors limits; /* for the default preset */
} flow_scene;

extern const flow_scene flow_scenes[SCENE_COUNT];

/* As a PGM file. False if that fails. */
bool write_scene(const flow_scene *scene, int frame, const char *path);

/* The field has u and v for each pixel. */
scene_errors score_scene(const flow_scene *scene, const float *field);

#endif
