// For a kernel with one work-item in each group. Intel's CPU driver would also compile a version that is
// vectorised across work-items, which never runs, but slows the build and each launch.
#ifdef cl_intel_vec_len_hint
#define CLARET_ONE_ITEM __attribute__((intel_vec_len_hint(1)))
#else
#define CLARET_ONE_ITEM
#endif
