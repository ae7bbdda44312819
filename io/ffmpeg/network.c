#include "io/ffmpeg/network.h"

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "io/ffmpeg/log.h"
#include "io/ffmpeg/trust.h"

static const double PAUSE_SECONDS = 0.05;

bool vf_has_scheme(const char *url, const char *schemes)
{
    char scheme[16];
    snprintf(scheme, sizeof scheme, "%.*s", (int)strcspn(url, ":"), url);
    return av_match_name(scheme, schemes);
}

/* From FFmpeg 8.1 on. */
static bool rtsp_verifies(void)
{
    const AVInputFormat *rtsp = av_find_input_format("rtsp");
    return rtsp &&
           av_opt_find((void *)&rtsp->priv_class, "tls_verify", NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

/* These protocols encrypt, but FFmpeg has no way to check whom they talk to. */
static bool is_unverifiable(const char *url)
{
    return vf_has_scheme(url, "rtmpts,gophers,sftp") ||
           (vf_has_scheme(url, "rtsps") && !rtsp_verifies());
}

bool vf_can_connect(const char *url)
{
    return (avio_find_protocol_name(url) || vf_has_scheme(url, "rtsp,rtsps,satip")) &&
           (vf_trust_get().insecure || !is_unverifiable(url));
}

/* Any URL may redirect to TLS, so all get the options. Returns an FFmpeg code. */
static int set_trust(AVDictionary **options, const char *url)
{
    const vf_trust trust = vf_trust_get();
    int code = av_dict_set_int(options, "tls_verify", !trust.insecure, 0);
    if (code >= 0 && trust.ca_file)
        code = av_dict_set(options, "ca_file", trust.ca_file, 0);
    if (code >= 0 && !trust.insecure && vf_has_scheme(url, "rtsp,satip") && !rtsp_verifies())
        code = av_dict_set(options, "protocol_blacklist", "tls", 0);
    return code;
}

static int try_once(const char *url, vf_connector *connect, void *context)
{
    AVDictionary *options = NULL;
    vf_log_take_tls_error();
    int code = set_trust(&options, url);
    if (code >= 0)
        code = connect(context, url, &options);
    av_dict_free(&options);
    const int tls_error = vf_log_take_tls_error();
    return code < 0 && tls_error ? tls_error : code;
}

int vf_connect(const char *url, vf_connector *connect, void *context, vf_wait *wait)
{
    if (!vf_trust_get().insecure && is_unverifiable(url))
        return VF_TLS_UNVERIFIABLE;
    int code;
    do
        code = try_once(url, connect, context);
    while (code == AVERROR(ETIMEDOUT) && vf_wait_pause(wait, PAUSE_SECONDS));
    return code;
}

vf_status vf_explain_connecting(vf_error *err, int code, const char *url)
{
    switch (code) {
    case VF_TLS_UNTRUSTED:
        return vf_fail(err, VF_ERR_INPUT,
                       "cannot open: the server's certificate is not trusted, out of date or for "
                       "another host; if it is the server's own, give it with --ca-file");
    case VF_TLS_WRONG_HOST:
        return vf_fail(err, VF_ERR_INPUT,
                       "cannot open: the server's certificate is for another host; use the name "
                       "that it holds, or --insecure to connect unverified");
    case VF_TLS_UNVERIFIABLE:
        return vf_fail(err, VF_ERR_INPUT, "cannot open: %s; give --insecure to connect unverified",
                       vf_has_scheme(url, "rtsp,rtsps,satip")
                           ? "FFmpeg before 8.1 cannot verify the certificate of an rtsps server"
                           : "FFmpeg cannot verify the server of this kind of URL");
    default:
        return vf_fail_connecting(err, code, url);
    }
}
