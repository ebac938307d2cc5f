/* The same work as launch.py, from C. It is handed the driver's own functions and ready-made objects, so it
   needs no OpenCL headers or loader, and pays for no dispatch. */
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int (*set_arg)(void *, uint32_t, size_t, const void *);
    int (*enqueue)(void *, void *, uint32_t, const size_t *, const size_t *, const size_t *, uint32_t, void *, void **);
    int (*wait)(uint32_t, void **);
    int (*release_event)(void *);
    int (*read)(void *, void *, uint32_t, size_t, size_t, void *, uint32_t, void *, void *);
    void *queue, *kernel, *z, *x, *y;
} Setup;

int launch(const Setup *s, int calls, int n, int wait) {
    size_t grid = n;
    int failed = 0;
    for (int i = 0; i < calls; i++) {
        float a = i;
        void *event;
        failed |= s->set_arg(s->kernel, 0, sizeof s->z, &s->z);
        failed |= s->set_arg(s->kernel, 1, sizeof s->x, &s->x);
        failed |= s->set_arg(s->kernel, 2, sizeof s->y, &s->y);
        failed |= s->set_arg(s->kernel, 3, sizeof a, &a);
        failed |= s->set_arg(s->kernel, 4, sizeof n, &n);
        failed |= s->enqueue(s->queue, s->kernel, 1, NULL, &grid, NULL, 0, NULL, &event);
        if (failed) break;
        if (wait) failed |= s->wait(1, &event);
        failed |= s->release_event(event);
    }
    return failed;
}

int read_back(const Setup *s, int calls, size_t bytes, void *out) {
    int failed = 0;
    for (int i = 0; i < calls; i++) failed |= s->read(s->queue, s->z, 1, 0, bytes, out, 0, NULL, NULL);
    return failed;
}

/* Each kernel has its arguments already. */
int only_enqueue(const Setup *s, int calls, int n, void *const *kernels, int count) {
    size_t grid = n;
    int failed = 0;
    for (int i = 0; i < calls; i++) failed |= s->enqueue(s->queue, kernels[i % count], 1, NULL, &grid, NULL, 0, NULL, NULL);
    return failed;
}
