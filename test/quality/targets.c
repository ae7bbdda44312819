#include "test/quality/targets.h"

#include <stdbool.h>
#include <stdio.h>

void judge_figure(const char *name, double figure, bound kind, double target, tally *targets)
{
    const bool met = kind == AT_MOST ? figure <= target : figure >= target;
    printf("%-18s %6.4f %6g %s\n", name, figure, target, met ? "" : "MISSED");
    fflush(stdout);
    targets->passed += met;
    targets->failed += !met;
}
