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

static void add_to_local(volatile local WORD *slot, T value) {
#if FLOATING && HAS_PTX && WIDE
    // These take half the time of the loop below, and a tenth where work-items contend.
    asm volatile("red.shared.add.f64 [%0], %1;" : : "l"(slot), "d"(value) : "memory");
#elif FLOATING && HAS_PTX
    asm volatile("red.shared.add.f32 [%0], %1;" : : "l"(slot), "f"(value) : "memory");
#elif FLOATING
    for (WORD seen = ADD(slot, 0), old = ~seen; seen != old;) {
        old = seen;
        seen = EXCHANGE(slot, old, AS_WORD(AS_T(old) + value));
    }
#else
    ADD(slot, value);
#endif
}
