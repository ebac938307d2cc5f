# Callbacks that must run on the driver's own thread, as those of `claret.raw` do. A driver may call one
# after the interpreter has gone, so each passes a gate that can be shut.

ctypedef void (*TwoArguments)(void*, void*) noexcept nogil
ctypedef void (*ThreeArguments)(void*, int32_t, void*) noexcept nogil
ctypedef void (*FourArguments)(void*, size_t, size_t, void*) noexcept nogil

cdef uintptr_t gate_targets[5]


cdef void gate_of_two(void* first, void* token) noexcept nogil:
    cdef uintptr_t target = gate_targets[2]
    if target:
        (<TwoArguments>target)(first, token)


cdef void gate_of_three(void* first, int32_t second, void* token) noexcept nogil:
    cdef uintptr_t target = gate_targets[3]
    if target:
        (<ThreeArguments>target)(first, second, token)


cdef void gate_of_four(void* first, size_t second, size_t third, void* token) noexcept nogil:
    cdef uintptr_t target = gate_targets[4]
    if target:
        (<FourArguments>target)(first, second, third, token)


def set_gate(int arguments, uintptr_t target):
    """The address of the C function with 2 to 4 arguments that passes them on to `target`, unless that is 0."""
    gate = {2: <uintptr_t>gate_of_two, 3: <uintptr_t>gate_of_three, 4: <uintptr_t>gate_of_four}[arguments]
    gate_targets[arguments] = target
    return gate
