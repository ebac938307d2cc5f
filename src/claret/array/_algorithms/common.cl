// Shared by every program of this package.

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

// A private array stays in registers only if every loop over it is unrolled.
#define UNROLLED _Pragma("unroll")

// If the compiler declines to unroll one, there is nothing that a user could do about it.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

// 64 bits wide on any device, which get_global_id is not.
#define GLOBAL_ID ((ulong)get_group_id(0) * GROUP + get_local_id(0))

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)
