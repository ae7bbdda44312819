/* completions SHELL PROGRAM prints what `make install` gives that shell. It is not installed. */
#include <string.h>

#include "cli/completion/shells.h"
#include "cli/console.h"
#include "cli/denseflow/options.h"
#include "cli/field/options.h"
#include "cli/program.h"
#include "cli/train/options.h"
#include "cli/vflow/config.h"

static const struct {
    const char *name;
    void (*complete)(FILE *out, const vf_syntax *program);
} shells[] = { { "bash", vf_complete_bash },
               { "zsh", vf_complete_zsh },
               { "fish", vf_complete_fish } };

int main(int argc, char **argv)
{
    const vf_syntax programs[] = {
        { "vflow", vf_options(), .takes_files = true },
        { "vflow-denseflow", vf_denseflow_options, .takes_files = true },
        { "vflow-field", vf_field_options, .commands = "convert compare", .takes_files = true },
        { "vflow-train", vf_train_options, .takes_files = false },
    };
    vf_program_begin("completions");
    for (size_t s = 0; argc == 3 && s < sizeof shells / sizeof *shells; s++)
        for (size_t p = 0; p < sizeof programs / sizeof *programs; p++)
            if (strcmp(argv[1], shells[s].name) == 0 && strcmp(argv[2], programs[p].name) == 0) {
                shells[s].complete(stdout, &programs[p]);
                return vf_flush_stdout();
            }
    vf_say("give bash, zsh or fish, and the name of one of vflow's programs");
    return VF_EXIT_USAGE;
}
