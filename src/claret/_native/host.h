/* A clock and two ways to give up the processor, none of which needs the GIL. */
#ifdef _WIN32
#include <windows.h>
static double host_seconds(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}
static void host_yield(void) { SwitchToThread(); }
static void host_sleep(double seconds) { Sleep((DWORD)(seconds * 1e3)); }
#else
#include <sched.h>
#include <time.h>
static double host_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}
static void host_yield(void) { sched_yield(); }
static void host_sleep(double seconds) {
    struct timespec span = {0, (long)(seconds * 1e9)};
    nanosleep(&span, NULL);
}
#endif
