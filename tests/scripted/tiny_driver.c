/* An OpenCL 1.1 driver with one device, which answers a few queries and cannot make a context.
   Macros choose its faults. It needs no OpenCL header. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef NAME
#define NAME "Tiny"
#endif
#ifdef EXPORTS
#define API
#else
#define API static
#endif

typedef struct { void **table; } object;
static void *table[256];
static object platform = {table}, device = {table};

static int give(const void *data, size_t size, size_t room, void *target, size_t *size_target) {
    if (target && room < size) return -30;
    if (target) memcpy(target, data, size);
    if (size_target) *size_target = size;
    return 0;
}
#define TEXT(text) give(text, sizeof text, room, target, size)
#define NUMBER(type, value) give(&(type){value}, sizeof(type), room, target, size)

API int clGetPlatformInfo(object *self, unsigned query, size_t room, void *target, size_t *size) {
    switch (query) {
    case 0x900: return TEXT("FULL_PROFILE");
    case 0x901: return TEXT("OpenCL 1.1 tiny");
    case 0x902: case 0x903: return TEXT(NAME);
#ifdef NO_ICD
    case 0x904: return TEXT("");
#else
    case 0x904: return TEXT("cl_khr_icd");
#endif
    case 0x920: return TEXT("TINY");
    }
    return -30;
}

API int clGetDeviceInfo(object *self, unsigned query, size_t room, void *target, size_t *size) {
    switch (query) {
    case 0x1000: return NUMBER(uint64_t, 4);
    case 0x1019: return NUMBER(unsigned, 1024);
    case 0x102B: return TEXT(NAME " device");
    case 0x102D: return TEXT("1.0");
    case 0x102F: return TEXT("OpenCL 1.1");
    case 0x1030: return TEXT("");
    }
    return -30;
}

API int clGetDeviceIDs(object *self, uint64_t type, unsigned room, object **devices, unsigned *count) {
#ifdef JEALOUS
    if (strcmp(getenv("TINY_DRIVERS"), "x")) abort();
#endif
#ifdef NO_DEVICE
    if (count) *count = 0;
    return -1;
#endif
    if (devices) *devices = &device;
    if (count) *count = 1;
    return 0;
}

API void *clCreateContext(void *properties, unsigned count, void *devices,
                          void (*notify)(const char *, const void *, size_t, void *), void *data, int *code) {
#ifdef CRASH_IN_CONTEXT
    raise(SIGSEGV);
#endif
    if (notify) notify("the tiny device is busy", NULL, 0, data);
    if (code) *code = -2;
    return NULL;
}

API int clGetPlatformIDs(unsigned room, object **platforms, unsigned *count) {
#ifdef NO_ICD
    if (platforms) *platforms = (object *)0x7fff0000; /* Apple's handle. */
#else
    if (platforms) *platforms = &platform;
#endif
    if (count) *count = 1;
    return 0;
}

#ifdef ICD2
static void *by_name(object *self, const char *name) {
    if (!strcmp(name, "clGetPlatformInfo")) return clGetPlatformInfo;
    if (!strcmp(name, "clGetDeviceIDs")) return clGetDeviceIDs;
    if (!strcmp(name, "clGetDeviceInfo")) return clGetDeviceInfo;
    return NULL;
}
static int set_dispatch_data(object *self, void *data) { abort(); }
#endif

void *clGetExtensionFunctionAddress(const char *name) {
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return clGetPlatformIDs;
    if (!strcmp(name, "clGetPlatformInfo")) return clGetPlatformInfo;
#ifdef ICD2
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR")) return by_name;
    if (!strcmp(name, "clIcdSetPlatformDispatchDataKHR")) return set_dispatch_data;
#endif
    return NULL;
}

#ifdef NEEDS_HELPER
extern int helper(void);
int use_helper(void) { return helper(); }
#endif

__attribute__((constructor)) static void start(void) {
#ifdef ABORT
    fputs("tiny: \033[31mgiving up\n", stderr);
    abort();
#endif
#ifdef HANG
    for (;;) pause();
#endif
#ifdef TAKE_SIGNALS
    signal(SIGINT, SIG_IGN);
#endif
    setenv("TINY_DRIVERS", getenv("TINY_DRIVERS") ? "several" : "x", 1);
#ifdef ICD2
    table[0] = table[31] = (void *)(intptr_t)0x4F50454E434C3331;
#else
    table[1] = clGetPlatformInfo, table[2] = clGetDeviceIDs, table[3] = clGetDeviceInfo;
    table[4] = clCreateContext;
#endif
    /* What lies past the end of an OpenCL 1.1 table is not for calling. */
    for (int slot = 93; slot < 256; slot++) table[slot] = abort;
}
