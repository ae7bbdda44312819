/* What completes an option's value, and the quoting that the shells' scripts share. */
#ifndef VF_CLI_COMPLETION_OFFER_H
#define VF_CLI_COMPLETION_OFFER_H

#include <stdio.h>

#include "core/options/option.h"

typedef enum {
    VF_OFFER_NOTHING,
    VF_OFFER_FILE, /* or a folder */
    VF_OFFER_FOLDER,
    VF_OFFER_WORD,
    VF_OFFER_LIST, /* words, joined by commas */
} vf_offer;

/* For an option that takes a value. */
vf_offer vf_offer_for(const vf_option *option);

/* Writes the words of VF_OFFER_WORD or VF_OFFER_LIST, with spaces between them. */
void vf_put_words(FILE *out, const vf_option *option);

/* Writes text for use between a shell's single quotes. Each ' becomes quote, and each character of
 * special gets a backslash. */
void vf_put_escaped(FILE *out, const char *text, const char *quote, const char *special);

/* The same for the option's help, with the choices that complete it. */
void vf_put_help(FILE *out, const vf_option *option, const char *quote, const char *special);

#endif
