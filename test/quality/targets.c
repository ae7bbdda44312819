#include "test/quality/targets.h"

#include <stdbool.h>
#include <stdio.h>

void check_target(const char *name, double figure, bound direction, double target,
                  target_counts *targets)
{
    const bool met = direction == AT_MOST ? figure <= target : figure >= target;
    printf("%-18s %6.4f %6g %s\n", name, figure, target, met ? "" : "MISSED");
    fflush(stdout);
    targets->passed += met;
    targets->failed += !met;
}
