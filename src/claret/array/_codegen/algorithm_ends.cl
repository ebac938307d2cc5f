// The first load and the last store of an algorithm, with element-wise work in them.
static inline __attribute__((always_inline))
$loaded fused_load(ulong flat, ulong outer, uint place, ulong inner, $parameters) {
    $sizes
    $load
}

static inline __attribute__((always_inline))
void fused_store(ulong flat, ulong outer, uint place, ulong inner, $stored value, $parameters) {
    $sizes
    $store
}

#define PASS_KERNEL(own) KERNEL $name($parameters, own)
#define LOAD(flat, outer, place, inner) fused_load(flat, outer, place, inner, $arguments)
#define STORE(flat, outer, place, inner, value) fused_store(flat, outer, place, inner, value, $arguments)
