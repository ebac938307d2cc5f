// What the factorisations share. A team of TEAM work-items works on one matrix. It is either a whole
// work-group, or a single work-item that needs no barriers and keeps everything in private memory.

#pragma OPENCL FP_CONTRACT ON

#if TEAM == 1
#define MEMBER 0
#define TEAM_NUMBER ITEM_NUMBER
#define SHARED private
#define SYNCHRONISE()
#define LEAVE_UNLESS(is_wanted) if (!(is_wanted)) return
#else
#define MEMBER ((int)get_local_id(0))
#define TEAM_NUMBER GROUP_NUMBER
#define SHARED local
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LEAVE_UNLESS(is_wanted)
#endif

// A loop whose rounds the team shares out.
#define EACH(i, start, stop) for (int i = (start) + MEMBER; i < (stop); i += TEAM)

// A stack of matrices as parameters, the choice of one of them, and an element of that one.
#define MATRICES(a) global VALUE *a, long a##_offset, long a##_batch_stride, long a##_down, long a##_across
#define SELECT(a, number) a += a##_offset + (long)(number) * a##_batch_stride
#define AT(a, row, column) a[(row) * a##_down + (column) * a##_across]

// No matrix in fast memory has more rows or columns than SIDE. Loops over tiny ones have constant bounds.
#define SIZE(n) (SIDE <= 4 ? SIDE : (n))
#define PITCH (TEAM == 1 ? SIDE : SIDE + 1)

#if IS_COMPLEX
INLINED VALUE from_real(REAL x) { return (VALUE)(x, 0); }
INLINED REAL real_part(VALUE z) { return z.x; }
INLINED REAL imaginary_part(VALUE z) { return z.y; }
INLINED VALUE conjugate(VALUE z) { return (VALUE)(z.x, -z.y); }
INLINED VALUE times(VALUE a, VALUE b) { return a.x * b + a.y * (VALUE)(-b.y, b.x); }
INLINED REAL magnitude(VALUE z) { return hypot(z.x, z.y); }
INLINED REAL rough_size(VALUE z) { return fabs(z.x) + fabs(z.y); }
INLINED REAL squared(VALUE z) { return z.x * z.x + z.y * z.y; }

// Part by part, since Oclgrind's ldexp gets a vector with one exponent wrong.
INLINED VALUE scaled(VALUE z, int shift) { return (VALUE)(ldexp(z.x, shift), ldexp(z.y, shift)); }

// Smith's method, in which nothing is squared.
INLINED VALUE over(VALUE a, VALUE b)
{
    if (fabs(b.x) < fabs(b.y)) {
        a = (VALUE)(a.y, -a.x);
        b = (VALUE)(b.y, -b.x);
    }
    const REAL ratio = b.y / b.x;
    return (VALUE)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}
#else
INLINED VALUE from_real(REAL x) { return x; }
INLINED REAL real_part(VALUE z) { return z; }
INLINED REAL imaginary_part(VALUE z) { return 0; }
INLINED VALUE conjugate(VALUE z) { return z; }
INLINED VALUE times(VALUE a, VALUE b) { return a * b; }
INLINED REAL magnitude(VALUE z) { return fabs(z); }
INLINED REAL rough_size(VALUE z) { return fabs(z); }
INLINED REAL squared(VALUE z) { return z * z; }
INLINED VALUE scaled(VALUE z, int shift) { return ldexp(z, shift); }
INLINED VALUE over(VALUE a, VALUE b) { return a / b; }
#endif

// Leaves `combined`, an expression of `one` and `other`, of all members' `value` in each one's `value`.
// `room` has TEAM + 8 places. Three short rounds take less time than many barriers.
#if TEAM == 1
#define COMBINE(type, value, room, combined)
#else
#define COMBINE_SOME(type, value, room, first, count, step, combined) \
    value = room[first];                                             \
    UNROLLED for (int i_ = 1; i_ < (count); i_++) {                  \
        const type one = value, other = room[(first) + i_ * (step)]; \
        value = combined;                                            \
    }
#define FIRST_FAN (TEAM >= 512 ? 64 : TEAM >= 64 ? 32 : TEAM)
#define SECOND_FAN (TEAM >= 8 ? 8 : 1)
#define COMBINE(type, value, room, combined)                                                       \
    room[MEMBER] = value;                                                                          \
    LOCAL_BARRIER();                                                                               \
    if (TEAM > FIRST_FAN && MEMBER < FIRST_FAN) {                                                  \
        COMBINE_SOME(type, value, room, MEMBER, TEAM / FIRST_FAN, FIRST_FAN, combined)             \
        room[MEMBER] = value;                                                                      \
    }                                                                                              \
    LOCAL_BARRIER();                                                                               \
    if (MEMBER < SECOND_FAN) {                                                                     \
        COMBINE_SOME(type, value, room, MEMBER, FIRST_FAN / SECOND_FAN, SECOND_FAN, combined)      \
        room[TEAM + MEMBER] = value;                                                               \
    }                                                                                              \
    LOCAL_BARRIER();                                                                               \
    COMBINE_SOME(type, value, room, TEAM, SECOND_FAN, 1, combined)
#endif
