#include "test/quality/matches.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

glob_t matches(const char *folder, const char *pattern)
{
    char path[PATH_MAX];
    glob_t found;
    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    if (glob(path, 0, NULL, &found) != 0)
        errx(EXIT_FAILURE, "nothing matches %s", path);
    return found;
}
