#include "cli/train/meter.h"

#include <string.h>

#include "cli/console.h"
#include "core/clock.h"

static const double REDRAW_SECONDS = 0.1;

void vf_meter_show(void *user, const char *step, int done, int total)
{
    vf_meter *meter = user;
    const double now = vf_now();
    const int width = vf_console_width();
    if (strncmp(step, meter->step, sizeof meter->step - 1) != 0 || done < meter->done) {
        *meter = (vf_meter){ .began = now };
        snprintf(meter->step, sizeof meter->step, "%s", step);
        if (!width)
            vf_say("%s", step);
    }
    meter->done = done;
    if (width && now - meter->drawn >= REDRAW_SECONDS) {
        char line[VF_PROGRESS_SIZE];
        vf_step_progress_line(step, done, total, now - meter->began, width, line);
        vf_console_status(line);
        meter->drawn = now;
    }
}
