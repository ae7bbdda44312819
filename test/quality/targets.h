/* Figures beside their targets. */
#ifndef VF_TEST_QUALITY_TARGETS_H
#define VF_TEST_QUALITY_TARGETS_H

typedef struct {
    int passed, failed;
} tally;

typedef enum { AT_MOST, AT_LEAST } bound;

/* Prints a line, and counts it. */
void judge_figure(const char *name, double figure, bound kind, double target, tally *targets);

#endif
