/* Each shell's completions for a program, written from its option table. */
#ifndef VF_CLI_COMPLETION_SHELLS_H
#define VF_CLI_COMPLETION_SHELLS_H

#include <stdio.h>

#include "core/options/option.h"

typedef struct {
    const char *name;
    const vf_option *options;
    const char *commands; /* one of these words comes first, or NULL */
    bool takes_files;     /* as operands */
} vf_syntax;

void vf_complete_bash(FILE *out, const vf_syntax *program);
void vf_complete_zsh(FILE *out, const vf_syntax *program);
void vf_complete_fish(FILE *out, const vf_syntax *program);

#endif
