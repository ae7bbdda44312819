#include "io/report/camera.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Whether one of the name's numbers is a year, or begins or ends with one as 20240517 does. */
static bool has_year(const char *name)
{
    for (size_t digits; *(name += strcspn(name, DIGITS)); name += digits) {
        digits = strspn(name, DIGITS);
        const bool begins = !strncmp(name, "19", 2) || !strncmp(name, "20", 2);
        if (digits >= 4 && digits % 2 == 0 &&
            (begins || (digits == 8 && !strncmp(name + 4, "20", 2))))
            return true;
    }
    return false;
}

/* `fields` counts the folders of the date so far, where 3 stands for a whole one. A single digit
 * after that is more likely a channel than an hour. */
static bool is_date(const char *name, int *fields)
{
    const size_t length = strlen(name), digits = strspn(name, DIGITS);
    if (!digits || strspn(name, DIGITS "-_. T") != length)
        return false;
    if (has_year(name)) {
        *fields = length == 4 ? 1 : length <= 7 ? 2 : 3;
        return true;
    }
    const bool fits = *fields >= 3 ? length == 2 : *fields > 0 && (length <= 2 || length == 5);
    *fields += fits;
    return fits;
}

char *vf_camera_of(const char *path)
{
    char *camera = strdup(path), *out = camera;
    if (!camera)
        return NULL;
    if (strstr(camera, "://")) /* a query may have slashes */
        camera[strcspn(camera, "?#")] = '\0';
    int fields = 0;
    for (char *name = camera, *slash; (slash = strchr(name, '/')); name = slash + 1) {
        *slash = '\0';
        if (is_date(name, &fields))
            continue;
        memmove(out, name, (size_t)(slash - name));
        out += slash - name;
        *out++ = '/';
    }
    out[out > camera ? -1 : 0] = '\0';
    return camera;
}

size_t vf_common_parents(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            length = i + 1;
    return length;
}
