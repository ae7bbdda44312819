#include "io/store/location.h"

#include <stdlib.h>
#include <unistd.h>

#include "io/name.h"
#include "io/store/intact.h"
#include "io/store/json.h"
#include "io/store/temporary.h"

void vf_location_init(vf_location *location, const char *path, bool is_file)
{
    char real[PATH_MAX];
    location->given = vf_path_in(path, "");
    path = is_file && realpath(path, real) ? real : path;
    location->directory = is_file ? vf_path_parent(path) : location->given;
    location->is_file = is_file;
    location->file = vf_name_of(is_file ? vf_path_last(path) : "");
    location->manifest =
        is_file ? vf_sidecar_name(location->file.text) : vf_name_of(VF_MANIFEST_NAME);
    vf_name lock;
    snprintf(lock.text, sizeof lock.text, "%.230s%slock", location->file.text, is_file ? "." : "");
    location->lock = vf_temporary_name(lock.text);
}

/* People move a single file without its hidden manifest, and give its name to another. */
vf_status vf_location_load(const vf_location *location, const vf_directory *directory,
                           vf_manifest *manifest, vf_error *err)
{
    VF_TRY(vf_manifest_load(manifest, directory, location->manifest.text, err));
    if (!location->is_file || manifest->count == 0)
        return VF_OK;
    const off_t size = vf_intact_size(directory, location->file.text), was = manifest->files->bytes;
    if (size < 0 || (was >= 0 && size != was))
        vf_manifest_clear(manifest);
    return VF_OK;
}

vf_status vf_location_check_resume(const vf_location *location, const char *output,
                                   const vf_identity *input, const vf_store_request *request,
                                   vf_resume_state *state, json_t **record, vf_error *err)
{
    vf_directory directory;
    vf_manifest manifest;
    vf_record_match match = { 0 };
    vf_change change;
    bool finished = false;
    *record = NULL;
    if (vf_directory_peek(&directory, location->directory.text)) {
        json_t *found = vf_location_load(location, &directory, &manifest, err) == VF_OK
                            ? json_object_get(manifest.outputs, output)
                            : NULL;
        if (!json_object_get(found, "live") && vf_identity_matches(input, found)) {
            *record = json_incref(found);
            match = vf_completion_match(found, input, request, &change);
        }
        /* A lock shows that a process is at work there, or died before cleaning up. */
        finished = match.current && faccessat(directory.fd, location->lock.text, F_OK, 0) != 0 &&
                   vf_manifest_is_complete(&manifest, &directory, output);
        vf_manifest_free(&manifest);
    }
    vf_directory_close(&directory);
    if (match.settings == VF_OTHER_SETTINGS)
        VF_TRY(vf_check_settings(request, location->given.text, change.text, err));
    return vf_resume_state_add(state, finished, match.streamed, vf_json_string(*record, "error"),
                               err);
}
