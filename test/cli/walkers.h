/* Textured ellipses that follow known paths over a still, noisy ground. */
#ifndef VF_TEST_CLI_WALKERS_H
#define VF_TEST_CLI_WALKERS_H

enum { GROUND_WIDTH = 160, GROUND_HEIGHT = 120 };

/* It goes straight from each point to the next, and is absent before the first and after the last.
 * The list ends where the time no longer rises. */
typedef struct {
    double width, height;
    struct {
        double time, x, y;
    } path[12];
} walker;

typedef struct {
    double seconds;
    walker walkers[3]; /* the later hide the earlier */
    int pole;          /* the width of what hides them all in the middle */
} walker_scene;

/* As YUV4MPEG2. */
void write_walkers(const char *path, const walker_scene *scene, int fps);

#endif
