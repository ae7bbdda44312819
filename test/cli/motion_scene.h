/* A still texture, and a bright square that crosses its left or right half at known times. */
#ifndef VF_TEST_CLI_MOTION_SCENE_H
#define VF_TEST_CLI_MOTION_SCENE_H

#include "test/cli/clip.h"

/* A script is counts of tenths of a second, each with a letter: "10. 8l 30-" is a second of
 * nothing, the square on the left for 0.8 s, and 3 s without frames. r is the right half.
 * In d the light dims by 30 % at once, and in f it fades by as much. In n it turns to night vision,
 * which is burnt out at first and brighter in the middle. From a c on, a clock ticks in a corner.
 * o has a large object, b a band of damage, s a soft shadow, and w a flash on the whole frame.
 */

#define LEFT_HALF "0,0,64,0,64,96,0,96"
#define RIGHT_HALF "64,0,128,0,128,96,64,96"

/* As YUV4MPEG2, which has no gaps. */
void put_motion_scene(FILE *out, const char *script);
void write_motion_scene(const char *path, const char *script);
/* As raw frames with their times, in a Matroska file. */
void write_timed_motion_scene(const char *path, const char *script);
/* As PGM files in a new folder. */
void write_motion_scene_images(const char *folder, const char *script);

#endif
