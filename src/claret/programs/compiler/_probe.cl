/* Facts about a type, from a compiler that has no reflection.
 *
 * No expression here may fail to compile, whatever the type: one error would lose every answer. Hence
 * __builtin_choose_expr wherever an operation suits only some types. The host defines CLARET_BUILTIN(T)
 * and CLARET_RECORD(T), each the position of T in a list of its own, counted from 1, or 0.
 */
#define CLARET_SIZE(T) sizeof(*__builtin_choose_expr(CLARET_IS(T, void), (char *)0, (T *)0))

#ifdef __cplusplus
/* C++ lacks C's built-in for comparing types, and its comma operator keeps an array an array. */
template <class T> struct claret_enum { typedef __underlying_type(T) type; };
template <class T, bool> struct claret_plain { typedef T type; };
template <class T> struct claret_plain<T, true> : claret_enum<T> {};
template <class T> struct claret_peel { typedef T type; enum { count = 0 }; };
template <class T, unsigned long N> struct claret_peel<T[N]> { typedef T type; enum { count = N }; };
#define CLARET_IS(T, U) __is_same(const volatile claret_plain<T, __is_enum(T)>::type *, const volatile U *)
#define CLARET_PEEL(T, U, extent)       \
    typedef claret_peel<T>::type U; \
    extent = claret_peel<T>::count;
#else
#define CLARET_IS(T, U) __builtin_types_compatible_p(T, U)

/* An object of type T, or a char where T is a built-in: half, void and the atomics cannot be loaded. */
#define CLARET_LOADABLE(T) (*__builtin_choose_expr(CLARET_UNLOADABLE(T), (char *)0, (T *)0))

/* The comma operator turns an array into a pointer, and leaves every other type as it is. */
#define CLARET_IS_ARRAY(T) (!CLARET_IS(__typeof__(CLARET_LOADABLE(T)), __typeof__((0, CLARET_LOADABLE(T)))))

/* Declare U as the element of T if that is an array, else as T, and note the extent or 0. */
#define CLARET_PEEL(T, U, extent)                                                        \
    typedef __typeof__(*__builtin_choose_expr(CLARET_IS_ARRAY(T), *(T *)0, (T *)0)) U; \
    extent = CLARET_IS_ARRAY(T) ? CLARET_SIZE(T) / (CLARET_SIZE(U) + !CLARET_SIZE(U)) : 0;
#endif

/* The columns are those of `_Row` in _probe.py. */
#define CLARET_ROW(row, offset, type)                          \
    {                                                          \
        __global long *claret_row = claret_out + 10 * (row);   \
        typedef type claret_t0;                                \
        CLARET_PEEL(claret_t0, claret_t1, claret_row[5])       \
        CLARET_PEEL(claret_t1, claret_t2, claret_row[6])       \
        CLARET_PEEL(claret_t2, claret_t3, claret_row[7])       \
        CLARET_PEEL(claret_t3, claret_t4, claret_row[8])       \
        CLARET_PEEL(claret_t4, claret_t5, claret_row[9])       \
        claret_row[0] = 1;                                     \
        claret_row[1] = offset;                                \
        claret_row[2] = CLARET_SIZE(claret_t5);                \
        claret_row[3] = CLARET_BUILTIN(claret_t5);             \
        claret_row[4] = CLARET_RECORD(claret_t5);              \
    }

#define CLARET_MEMBER(row, S, name) CLARET_ROW(row, __builtin_offsetof(S, name), __typeof__(((S *)0)->name))
