// Atomic operations take only integers, so a sum of type T in local memory is kept as a WORD of the same size.

#if WIDE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define WORD ulong
#define EXCHANGE atom_cmpxchg
#define ADD atom_add
#else
#define WORD uint
#define EXCHANGE atomic_cmpxchg
#define ADD atomic_add
#endif
#define AS_WORD PASTE(as_, WORD)
#define AS_T PASTE(as_, T)
