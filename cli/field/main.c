#include "cli/program.h"

static void print_version(FILE *out)
{
    fputs("vflow-field " VF_VERSION "\n", out);
}

int main(void)
{
    vf_program_begin("vflow-field");
    return vf_inform(print_version);
}
