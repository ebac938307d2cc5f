"""A SPIR-V module, assembled here because no tool for that can be counted on.

kernel void scale(global float *x, float by) { *x = *x * by + OFFSET; }, with the float constant OFFSET (id 7)
and an integer constant (id 8) that nothing uses.
"""

import struct


def _instruction(opcode, *operands):
    words = []
    for operand in operands:
        if isinstance(operand, str):
            padded = operand.encode().ljust(len(operand) // 4 * 4 + 4, b"\0")
            words += struct.unpack(f"<{len(padded) // 4}I", padded)
        else:
            words.append(operand)
    return [(len(words) + 1) << 16 | opcode, *words]


def module():
    kernel, void, real, whole, pointer, prototype, offset, count, x, by, label, *values, bound = range(1, 16)
    loaded, product, total = values
    instructions = [
        (17, 4),  # Capability Addresses
        (17, 6),  # Capability Kernel
        (14, 2, 2),  # MemoryModel Physical64 OpenCL
        (15, 6, kernel, "scale"),  # EntryPoint Kernel
        (71, offset, 1, 7),  # Decorate SpecId
        (71, count, 1, 8),
        (19, void),  # TypeVoid
        (22, real, 32),  # TypeFloat
        (21, whole, 32, 0),  # TypeInt
        (32, pointer, 5, real),  # TypePointer CrossWorkgroup
        (33, prototype, void, pointer, real),  # TypeFunction
        (50, real, offset, 0),  # SpecConstant
        (50, whole, count, 0),
        (54, void, kernel, 0, prototype),  # Function
        (55, pointer, x),  # FunctionParameter
        (55, real, by),
        (248, label),  # Label
        (61, real, loaded, x),  # Load
        (133, real, product, loaded, by),  # FMul
        (129, real, total, product, offset),  # FAdd
        (62, x, total),  # Store
        (253,),  # Return
        (56,),  # FunctionEnd
    ]
    words = [0x07230203, 0x00010000, 0, bound, 0]
    words += [word for instruction in instructions for word in _instruction(*instruction)]
    return struct.pack(f"<{len(words)}I", *words)
