kernel void nothing(global float *unused, float number) {}

// CHAINS independent vectors keep the arithmetic units busy. The compiler cannot know that `one` is 1.
kernel void arithmetic(global REAL *out, REAL one)
{
    VECTOR chains[CHAINS];
    _Pragma("unroll") for (int i = 0; i < CHAINS; i++)
        chains[i] = (REAL)(i + get_global_id(0) % 2);
    _Pragma("unroll 16") for (int turn = 0; turn < TURNS; turn++)
        _Pragma("unroll") for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * one + one;

    VECTOR total = 0;
    _Pragma("unroll") for (int i = 0; i < CHAINS; i++)
        total += chains[i];
    ((global VECTOR *)out)[get_global_id(0)] = total;
}
