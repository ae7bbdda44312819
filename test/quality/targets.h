/* Figures beside their targets. */
#ifndef VF_TEST_QUALITY_TARGETS_H
#define VF_TEST_QUALITY_TARGETS_H

typedef struct {
    int passed, failed;
} target_counts;

typedef enum { AT_MOST, AT_LEAST } bound;

/* Prints a line, and counts it. */
void check_target(const char *name, double figure, bound direction, double target,
                  target_counts *targets);

#endif
