#include "test/support/server.h"

#include <arpa/inet.h>
#include <check.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LIFE_SECONDS = 120 };

/* True in the new process, which outlives neither its parent nor the longest test. */
static bool fork_briefly(void)
{
    if (fork() != 0)
        return false;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGALRM, SIG_DFL);
    alarm(LIFE_SECONDS);
    return true;
}

static _Noreturn void serve(int server, void (*handle)(int client, const void *context),
                            const void *context)
{
    for (int client; (client = accept(server, NULL, NULL)) >= 0; close(client))
        if (fork_briefly()) {
            handle(client, context);
            break;
        }
    _exit(0);
}

int start_server(void (*handle)(int client, const void *context), const void *context)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    socklen_t size = sizeof address;
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(!bind(server, (struct sockaddr *)&address, size) && !listen(server, 8) &&
              !getsockname(server, (struct sockaddr *)&address, &size));
    unsetenv("http_proxy");
    if (fork_briefly())
        serve(server, handle, context);
    close(server);
    return ntohs(address.sin_port);
}

const char *read_client_request(int client)
{
    static char request[4096];
    for (size_t size = 0; size + 1 < sizeof request && read(client, request + size, 1) == 1;) {
        request[++size] = '\0';
        if (strstr(request, "\r\n\r\n"))
            return request;
    }
    return NULL;
}

size_t header_number(const char *request, const char *name)
{
    const char *header = request ? strstr(request, name) : NULL;
    return header ? strtoul(header + strlen(name), NULL, 10) : 0;
}

bool send_bytes(int client, const void *data, size_t size)
{
    return send(client, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

void stall(int client)
{
    char ignored[256];
    while (read(client, ignored, sizeof ignored) > 0)
        continue;
}
