#include <unistd.h>

#include "cli/console.h"
#include "cli/program.h"
#include "cli/vflow/batch/run.h"
#include "cli/vflow/command_line.h"
#include "cli/vflow/destinations.h"
#include "cli/vflow/job.h"
#include "cli/vflow/report/dry_run.h"
#include "cli/vflow/usage.h"
#include "cli/vflow/watch.h"

static int run(const vf_config *config, const vf_listing *listing)
{
    const vf_job_type type = { .open = vf_command_open,
                               .run = config->watch ? vf_watch_run : vf_job_run,
                               .close = vf_command_close };
    return vf_run_command(&(vf_command){ .config = config, .listing = listing }, &type);
}

static void warn_of_skipped(const vf_skipped *skipped)
{
    for (int i = 0; i < skipped->count; i++) {
        const char *first = skipped->extensions[i].first;
        const size_t more = skipped->extensions[i].files - 1;
        if (more)
            vf_say("%s: warning: skipped for its extension, with %zu more like it; name them "
                   "directly if they are videos",
                   first, more);
        else
            vf_say("%s: warning: skipped for its extension; name it directly if it is a video",
                   first);
    }
    if (skipped->other_files)
        vf_say("warning: skipped %zu more for other extensions", skipped->other_files);
}

static vf_status list_jobs(vf_config *config, vf_listing *listing, vf_error *err)
{
    const vf_status status = vf_listing_make(&config->inputs, listing, err);
    warn_of_skipped(&listing->skipped);
    VF_TRY(status);
    if (config->watch)
        VF_TRY(vf_watch_check(listing, err));
    VF_TRY(vf_destinations_fit(config, listing, err));
    return config->dry_run ? vf_print_dry_run(stdout, config, listing, err) : VF_OK;
}

static int execute(vf_config *config)
{
    if (config->help)
        return vf_print_to_stdout(vf_print_help);
    if (config->short_help)
        return vf_print_to_stdout(vf_print_short_help);
    if (config->version)
        return vf_print_to_stdout(vf_print_version);
    if (config->list_maps)
        return vf_print_to_stdout(vf_print_maps);
    if (config->list_devices)
        return vf_print_to_stdout(vf_print_devices);

    vf_listing listing;
    vf_error err;
    const vf_status status = list_jobs(config, &listing, &err);
    const int exit_status = status != VF_OK   ? vf_say_failure(NULL, status, &err)
                            : config->dry_run ? vf_flush_stdout()
                                              : run(config, &listing);
    vf_listing_free(&listing);
    return exit_status;
}

int main(int argc, char **argv)
{
    vf_program_begin("vflow");

    vf_config config;
    vf_error err;
    const char **arguments = (const char **)argv + (argc > 0);
    const vf_status status = vf_config_parse(arguments, isatty(STDOUT_FILENO), &config, &err);
    const int exit_status = status == VF_OK ? execute(&config) : vf_say_failure(NULL, status, &err);
    vf_config_free(&config);
    return exit_status;
}
