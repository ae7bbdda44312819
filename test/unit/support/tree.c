#include "test/unit/support/tree.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

vf_listing_request with_names(vf_listing_request request, const char *names)
{
    const char **words = keep(calloc(strlen(names) + 1, sizeof *words));
    char *rest = keep(strdup(names));
    request.count = 0;
    for (const char *word; (word = strsep(&rest, " "));)
        if (*word)
            words[request.count++] = word;
    request.names = words;
    return request;
}

static void make_entry(char *path)
{
    char *target = path;
    strsep(&target, ">");
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    if (target)
        ck_assert_int_eq(symlink(target, path), 0);
    else if (!exists(path))
        write_text(path, "");
}

void make_tree(const char *paths)
{
    const vf_listing_request words = with_names((vf_listing_request){ 0 }, paths);
    for (int i = 0; i < words.count; i++)
        make_entry(keep(strdup(words.names[i])));
}

static const char *describe(const vf_listed_job *job)
{
    const char *text = job->name;
    if (job->input_count != 1 || strcmp(job->inputs[0], job->name) != 0)
        for (int i = 0; i < job->input_count; i++)
            text = text_of("%s%s%s%s", text, i ? "," : "[", job->inputs[i],
                           i + 1 == job->input_count ? "]" : "");
    return text_of("%s=%s%s%s", text, job->folder, job->error ? "!" : "",
                   job->error ? job->error : "");
}

const char *jobs_for(vf_listing_request request, const char *names)
{
    request = with_names(request, names);
    vf_listing made;
    vf_error err;
    const vf_status status = vf_listing_make(&request, &made, &err);
    ck_assert(status == VF_OK || status == VF_ERR_USAGE || status == VF_ERR_INPUT);
    const char *text = "";
    if (status != VF_OK)
        text = text_of("%s: %s", status == VF_ERR_USAGE ? "usage" : "input", err.message);
    for (size_t i = 0; i < made.count; i++)
        text = text_of("%s%s%s", text, i ? " " : "", describe(&made.jobs[i]));
    vf_listing_free(&made);
    return text;
}

const char *jobs_of(const char *names)
{
    return jobs_for((vf_listing_request){ 0 }, names);
}
