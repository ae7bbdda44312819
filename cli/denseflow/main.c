#include "cli/console.h"
#include "cli/denseflow/job.h"
#include "cli/denseflow/options.h"
#include "cli/program.h"
#include "io/denseflow/h5.h"
#include "io/denseflow/listing.h"

static int run(const vf_denseflow_config *config)
{
    vf_denseflow_listing listed;
    vf_error err;
    vf_status status = vf_trust_set(config->run.trust, &err);
    if (status != VF_OK)
        return vf_say_failure(NULL, status, &err);
    status = vf_denseflow_list(config->input, config->class_folders, &listed, &err);
    vf_command command = { .config = &config->run, .listing = &listed.listing };
    const int exit_status = status == VF_OK ? vf_run_command(&command, &vf_denseflow_jobs)
                                            : vf_say_failure(NULL, status, &err);
    vf_denseflow_listing_free(&listed);
    return exit_status;
}

static void print_version(FILE *out)
{
    fprintf(out, "vflow-denseflow " VF_VERSION " %s h5\n", vf_hdf5 ? "with" : "without");
}

int main(int argc, char **argv)
{
    vf_program_begin("vflow-denseflow");

    const char *const *words = (const char **)argv + (argc > 0);
    vf_denseflow_config config;
    vf_error err;
    const vf_status status = vf_denseflow_parse(words, &config, &err);
    if (status != VF_OK)
        return vf_say_failure(NULL, status, &err);
    for (; *words; words++)
        if (vf_denseflow_ignores(*words))
            vf_say("warning: ignoring the unknown option '%s'", *words);
    if (config.run.help)
        return vf_print_to_stdout(vf_print_denseflow_help);
    return config.run.version ? vf_print_to_stdout(print_version) : run(&config);
}
