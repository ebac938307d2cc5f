// Adding to global memory from many work-items at once.

// T has 32 bits.
static void add_word_T(global T *target, T value) {
    atomic_add((volatile global uint *)target, value);
}

// T has 64 bits. Each half is added by itself, which needs no extension.
static void add_words_T(global T *target, T value) {
    volatile global uint *halves = (volatile global uint *)target;
#ifdef __ENDIAN_LITTLE__
    const int low = 0;
#else
    const int low = 1;
#endif
    const uint before = atomic_add(halves + low, (uint)value);
    const uint high = (uint)((ulong)value >> 32) + (before + (uint)value < before);
    if (high) atomic_add(halves + 1 - low, high);
}

// T has 64 bits. Only for a device with cl_khr_int64_base_atomics.
static void add_wide_T(global T *target, T value) {
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    atom_add((volatile global ulong *)target, (ulong)value);
}

static void add_single_T(global T *target, T value) {
    volatile global uint *word = (volatile global uint *)target;
    for (uint seen = 0, old = 1; seen != old;) {
        old = seen;
        seen = atomic_cmpxchg(word, old, as_uint(as_float(old) + value));
    }
}

// Only for a device with cl_khr_int64_base_atomics.
static void add_double_T(global T *target, T value) {
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    volatile global ulong *word = (volatile global ulong *)target;
    for (ulong seen = 0, old = 1; seen != old;) {
        old = seen;
        seen = atom_cmpxchg(word, old, as_ulong(as_double(old) + value));
    }
}

static void add_ptx_single_T(global T *target, T value) {
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(target), "f"(value) : "memory");
}

static void add_ptx_double_T(global T *target, T value) {
    asm volatile("red.global.add.f64 [%0], %1;" : : "l"(target), "d"(value) : "memory");
}
