/* Grey pictures of clutter, some with a ring in them, to train a detector on. */
#ifndef VF_TEST_CLI_RINGS_H
#define VF_TEST_CLI_RINGS_H

enum { SCENE_SIDE = 64, CROP_RING = 24 };

typedef struct {
    int x, y, side;
} ring;

/* The ring in the picture of this number. */
ring ring_in(int number);

/* Each makes a folder of pictures, NUMBER.pgm, with the numbers from `first` on. */
void write_clutter(const char *folder, int first, int count);
/* With a ring of CROP_RING pixels in the centre of each. */
void write_crops(const char *folder, int first, int count);
/* Also labels the rings: in FOLDER.csv, and in FOLDER.json, which is COCO with names that start
 * from the folder and with a second category. */
void write_rings(const char *folder, int first, int count);

#endif
