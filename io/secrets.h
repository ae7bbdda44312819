/* Keeps the secrets in URLs out of all output. */
#ifndef VF_IO_SECRETS_H
#define VF_IO_SECRETS_H

/* A copy of a name or a message with *** for the password of each URL, and for the value of each
 * parameter in its query or path, unless that is known only to tell cameras apart. Hiding again
 * changes nothing. To be freed; NULL without memory. */
char *vf_hide_secrets(const char *text);

/* A 16-bit hash that tells apart URLs whose queries look the same once hidden. Parameters named
 * like a password or a token are left out of it, and it is 0 if nothing else is hidden. */
unsigned vf_url_tag(const char *url);

#endif
