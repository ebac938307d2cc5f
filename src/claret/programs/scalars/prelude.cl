#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef __clang__
// Not every driver passes -w on.
#pragma clang diagnostic ignored "-Weverything"
#endif
// Each operation rounds by itself, so that fusing two of them does not change the result.
#pragma OPENCL FP_CONTRACT OFF
