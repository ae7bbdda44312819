#include "io/ffmpeg/trust.h"

#include <string.h>
#include <sys/stat.h>

#include "io/document.h"

enum { MAX_MEBIBYTES = 16 };

static vf_trust current;

/* FFmpeg reads the file for each connection, and takes a bad one for a list of nobody. */
static vf_status check_ca_file(const char *path, vf_error *err)
{
    static const char opening[] = "-----BEGIN CERTIFICATE-----";
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return vf_refuse(err, path, 0, "is not a regular file");
    vf_document pem;
    vf_status status = vf_document_load(path, MAX_MEBIBYTES, &pem, err);
    if (status == VF_OK && !memmem(pem.text, pem.size, opening, strlen(opening)))
        status = vf_refuse(err, path, 0, "holds no certificate in PEM format");
    vf_document_free(&pem);
    return status;
}

vf_status vf_trust_set(vf_trust trust, vf_error *err)
{
    if (trust.ca_file)
        VF_TRY(check_ca_file(trust.ca_file, err));
    current = trust;
    return VF_OK;
}

vf_trust vf_trust_get(void)
{
    return current;
}
