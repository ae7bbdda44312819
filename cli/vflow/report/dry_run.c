#include "cli/vflow/report/dry_run.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/console.h"

static vf_status print_destination_path(FILE *out, const vf_settings *settings, vf_destination to,
                                        const vf_listed_job *job, bool terminal, vf_error *err)
{
    const vf_route route = vf_route_of(settings, to);
    if (route == VF_ROUTE_NONE || route == VF_ROUTE_STREAM)
        return VF_OK;
    char *place = vf_path_join(settings->analyses[to].destination, job->folder);
    if (!place)
        return vf_fail_memory(err);
    fputc('\t', out);
    vf_write_escaped(out, place, terminal);
    free(place);
    return VF_OK;
}

vf_status vf_print_dry_run(FILE *out, const vf_config *config, const vf_listing *listing,
                           vf_error *err)
{
    const bool terminal = isatty(fileno(out));
    for (size_t i = 0; i < listing->count; i++) {
        const vf_listed_job *job = &listing->jobs[i];
        if (job->error)
            vf_say("%s: warning: %s", job->name, job->error);
        vf_write_escaped(out, job->name, terminal);
        for (vf_destination to = 0; to < VF_MAX_ANALYSES; to++)
            VF_TRY(print_destination_path(out, &config->settings, to, job, terminal, err));
        fputc('\n', out);
    }
    return VF_OK;
}
