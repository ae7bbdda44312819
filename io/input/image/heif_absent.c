/* Stands in for heif.c in the GPU kit, which has no room for the encoders that libheif links. */
#include "io/input/image/heif.h"

vf_size vf_heif_size(const uint8_t *data, size_t size)
{
    (void)data, (void)size;
    return (vf_size){ 0 };
}

vf_status vf_heif_decode(const uint8_t *data, size_t size, vf_image *image, vf_error *err)
{
    (void)data, (void)size, (void)image;
    return vf_fail(err, VF_ERR_INPUT, "is a HEIC or AVIF, and this build has no libheif");
}
