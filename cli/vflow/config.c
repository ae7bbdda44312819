#include "cli/vflow/config.h"

#include <string.h>

enum { URL_TIMEOUT = 30, WATCH_TIMEOUT = 10 };

bool vf_config_frames_are_independent(const vf_config *config)
{
    const vf_settings *s = &config->settings;
    const vf_file_specs wanted = vf_wanted_files(s);
    for (const vf_file_spec *const *spec = wanted.items; *spec; spec++)
        if ((*spec)->set->output->type == VF_IMAGE && !(*spec)->format->write)
            return false; /* a video */
    return vf_runs_any(s, NULL) && !vf_runs_any(s, vf_takes_pairs) &&
           !vf_runs_any(s, vf_has_history) && !config->output.stack;
}

double vf_config_timeout(const vf_config *config, const char *input)
{
    if (config->timeout >= 0)
        return config->timeout;
    if (!strstr(input, "://"))
        return 0;
    /* Over HTTP, a stream may come in segments of 10 s. */
    return config->watch && strncmp(input, "http", 4) != 0 ? WATCH_TIMEOUT : URL_TIMEOUT;
}
