#include "cli/console.h"
#include "cli/field/commands.h"
#include "cli/program.h"
#include "cli/signals.h"

static int run(const vf_field_config *config)
{
    vf_field_batch batch = { .config = config };
    vf_error err;
    vf_exit_on_signals(config->quiet);
    const vf_status status =
        (config->compares ? vf_compare_fields : vf_convert_fields)(&batch, &err);
    vf_field_list_free(&batch.flows);
    vf_field_list_free(&batch.truths);

    if (status == VF_OK)
        return !batch.failed ? VF_EXIT_DONE : batch.done ? VF_EXIT_PARTIAL : VF_EXIT_FAILED;
    return vf_say_failure(NULL, status, &err);
}

static void print_version(FILE *out)
{
    fputs("vflow-field " VF_VERSION "\n", out);
}

int main(int argc, char **argv)
{
    vf_program_begin("vflow-field");

    vf_field_config config;
    vf_error err;
    const vf_status status = vf_field_config_parse((const char **)argv + (argc > 0), &config, &err);
    if (status != VF_OK)
        return vf_say_failure(NULL, status, &err);
    if (config.help)
        return vf_print_to_stdout(vf_print_field_help);
    return config.version ? vf_print_to_stdout(print_version) : run(&config);
}
