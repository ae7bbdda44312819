/* Writes tiny ONNX detectors of 64x64 pixels, with none of vflow's code. Each samples every eighth
 * pixel, and finds a box of 16x16 around it: of the first class if it is red, and of the last if it
 * is blue. The score is 0.9 times that colour's share of 255. */
#ifndef VF_TEST_CLI_TINY_YOLO_H
#define VF_TEST_CLI_TINY_YOLO_H

#include <stdbool.h>

typedef enum { TINY_YOLOX, TINY_YOLOV5, TINY_YOLOV8, TINY_FAMILIES } tiny_family;

typedef enum {
    FLAWLESS,
    FLAW_OPERATOR,
    FLAW_CYCLE,
    FLAW_EXTERNAL,
    FLAW_HUGE_SHAPE,
    FLAW_NAN,
    FLAW_NO_DETECTOR,
    FLAW_NESTING,
} tiny_flaw;

typedef struct {
    tiny_family family;
    int classes;       /* 0 for two */
    const char *names; /* its metadata, or NULL */
    int width;         /* channels of the last hidden layer; 0 for eight */
    tiny_flaw flaw;
    bool has_late_cast; /* which is listed after its reader, as in exports to half precision */
} tiny_yolo;

void write_tiny_yolo(const char *path, tiny_yolo model);

#endif
