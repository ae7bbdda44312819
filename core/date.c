#include "core/date.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/clock.h"

vf_date vf_date_now(void)
{
    const double now = vf_seconds_on(CLOCK_REALTIME);
    struct tm local;
    localtime_r(&(time_t){ (time_t)now }, &local);
    return (vf_date){ now + (double)local.tm_gmtoff, true, true, (int)local.tm_gmtoff };
}

static long long milliseconds_of(vf_date date)
{
    return llround(date.seconds * 1000);
}

vf_date_text vf_date_format(vf_date date, const char *format)
{
    vf_date_text out = { "" };
    struct tm parts;
    if (gmtime_r(&(time_t){ (time_t)(milliseconds_of(date) / 1000) }, &parts))
        strftime(out.text, sizeof out.text, format, &parts);
    return out;
}

vf_date_text vf_date_iso(vf_date date)
{
    const int minutes = abs(date.zone) / 60;
    char zone[16] = "";
    if (date.has_zone && minutes)
        snprintf(zone, sizeof zone, "%c%02d:%02d", date.zone < 0 ? '-' : '+', minutes / 60,
                 minutes % 60);
    else if (date.has_zone)
        zone[0] = 'Z';
    vf_date_text out;
    snprintf(out.text, sizeof out.text, "%.24s.%03d%s", vf_date_format(date, "%FT%T").text,
             (int)(milliseconds_of(date) % 1000), zone);
    return out;
}
