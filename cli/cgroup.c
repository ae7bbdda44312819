#include "cli/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

void vf_cgroup_walk(const char *membership, const char *root, const char *controller,
                    void (*visit)(const char *folder, void *context), void *context)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        /* id:controllers:path, where version 2 lists no controllers */
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest || (*controllers && !strstr(controllers, controller)))
            continue;
        /* A container may see only the upper folders of its group's path, so all are tried. */
        char *group = strsep(&rest, "\n");
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            char folder[PATH_MAX];
            if (snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group) < PATH_MAX)
                visit(folder, context);
        }
    }
    fclose(file);
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

void vf_cgroup_read_pair(const char *folder, const char *name, double *first, double *second)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return;
    (void)!fscanf(file, "%lf %lf", first, second);
    fclose(file);
}

double vf_cgroup_read(const char *folder, const char *name, const char *key, double otherwise)
{
    double number = otherwise;
    FILE *file = open_in(folder, name);
    if (!file)
        return number;
    const size_t length = strlen(key);
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, key, length) == 0 && sscanf(line + length, "%lf", &number) == 1)
            break;
    fclose(file);
    return number;
}
