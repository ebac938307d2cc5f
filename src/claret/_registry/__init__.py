"""Tables generated from the Khronos registry, and the few facts about the C API that it leaves out."""
