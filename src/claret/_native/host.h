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
/* Sleep() counts whole milliseconds, spins for 0, and otherwise waits for a tick of up to 16 ms. */
static void host_sleep(double seconds) {
    const DWORD high_resolution = 2; /* From Windows 10, version 1803. Older headers lack the name. */
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    LARGE_INTEGER due;
    due.QuadPart = -1 - (LONGLONG)(seconds * 1e7);
    if (timer && SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(1 + (DWORD)(seconds * 1e3));
    if (timer) CloseHandle(timer);
}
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
