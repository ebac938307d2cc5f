// Shared by every program of this package.

#if GROUP == 1
#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1))) CLARET_ONE_ITEM void
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#endif
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

// A private array stays in registers only if every loop over it is unrolled.
#define UNROLLED _Pragma("unroll")

// A user could do nothing about a warning, such as that the compiler declines to unroll one.
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif

// 64 bits wide on any device, which get_global_id is not.
#define GLOBAL_ID ((ulong)get_group_id(0) * GROUP + get_local_id(0))

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

// For a function whose loops unroll only once its arguments are known.
#define INLINED static inline __attribute__((always_inline))

// Long work takes several launches. Its kernels start with the parameter `ulong first_group`.
#define GROUP_NUMBER (first_group + get_group_id(0))
#define ITEM_NUMBER (GROUP_NUMBER * GROUP + get_local_id(0))

// Splits off the fastest-running coordinate of an index.
INLINED ulong take_coordinate(ulong *index, ulong extent)
{
    const ulong rest = extent == 1 ? *index : *index < extent ? 0 : *index / extent;
    const ulong coordinate = *index - rest * extent;
    *index = rest;
    return coordinate;
}
