# Callbacks that must run on the driver's own thread, as those of `claret.raw` do. A driver may call one
# after the interpreter has gone, so each goes through a function that can be turned off.

ctypedef void (*TwoArguments)(void*, void*) noexcept nogil
ctypedef void (*ThreeArguments)(void*, int32_t, void*) noexcept nogil
ctypedef void (*FourArguments)(void*, size_t, size_t, void*) noexcept nogil

cdef uintptr_t forwarded_to[5]


cdef void forward_two(void* first, void* token) noexcept nogil:
    cdef uintptr_t target = forwarded_to[2]
    if target:
        (<TwoArguments>target)(first, token)


cdef void forward_three(void* first, int32_t second, void* token) noexcept nogil:
    cdef uintptr_t target = forwarded_to[3]
    if target:
        (<ThreeArguments>target)(first, second, token)


cdef void forward_four(void* first, size_t second, size_t third, void* token) noexcept nogil:
    cdef uintptr_t target = forwarded_to[4]
    if target:
        (<FourArguments>target)(first, second, third, token)


def set_forwarder(int arguments, uintptr_t target):
    """The address of the C function with 2 to 4 arguments that passes them on to `target`, unless that is 0."""
    forwarder = {2: <uintptr_t>forward_two, 3: <uintptr_t>forward_three, 4: <uintptr_t>forward_four}[arguments]
    forwarded_to[arguments] = target
    return forwarder
