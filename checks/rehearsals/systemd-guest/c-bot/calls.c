/* Makes system calls that need no privilege, but that a unit's filter could refuse. It fails if any
 * gives EPERM. Other errors come from the kernel, which may lack the call or reject its arguments.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRY(name, ...) check(#name, syscall(SYS_##name, __VA_ARGS__))

static int refused;

static void check(const char *name, long result) {
    if (result == -1 && errno == EPERM) {
        fprintf(stderr, "%s is refused\n", name);
        refused = 1;
    }
}

int main(void) {
    uid_t user = getuid();
    gid_t group = getgid();
    TRY(setuid, user);
    TRY(setgid, group);
    TRY(setreuid, user, user);
    TRY(setregid, group, group);
    TRY(setresuid, user, user, user);
    TRY(setresgid, group, group, group);
    TRY(setfsuid, user);
    TRY(setfsgid, group);
    TRY(chown, "calls", user, group);
    TRY(lchown, "calls", user, group);
    TRY(fchown, open("calls", O_RDONLY), user, group);
    TRY(fchownat, AT_FDCWD, "calls", user, group, 0);
    TRY(capset, NULL, NULL);
    TRY(mincore, NULL, 0L, NULL);
    TRY(pkey_alloc, 0L, 0L);
    TRY(landlock_create_ruleset, NULL, 0L, 0);
    TRY(seccomp, -1, 0, NULL);
    return refused;
}
