"""From LLVM's text to machine code, and from there into memory.

It imports only llvmlite, so that it starts quickly when run as a script on another core.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from llvmlite import binding as llvm


def translate(symbol: str, modules: Sequence[str], processor: Sequence[str]) -> bytes:
    """An object file that exports only `symbol`, optimised together with all that it calls."""
    machine, whole = _machine(processor), llvm.parse_assembly(modules[0])
    for module in modules[1:]:
        whole.link_in(llvm.parse_assembly(module))
    for value in (*whole.functions, *whole.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"
    whole.verify()
    # Each function alone first. Inlined as Numba wrote it, its short branches would stay branches.
    for function in whole.functions:
        if not function.is_declaration:
            builder = _pass_builder(machine)
            builder.getFunctionPassManager().run(function, builder)
    builder = _pass_builder(machine)
    builder.getModulePassManager().run(whole, builder)
    # Numba refers to such an array by its address, which would mean nothing in the next process.
    if any(value.name.startswith("numba.dynamic") for value in whole.global_variables):
        raise TypeError("a kernel's global arrays must be contiguous, and under a megabyte")
    return bytes(machine.emit_object(whole))


def load(symbol: str, objects: Iterable[bytes], processor: Sequence[str]) -> tuple[int, object]:
    """The symbol's address, which is good for as long as the second result lives."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(processor))
    for data in objects:
        engine.add_object_file(llvm.ObjectFileRef.from_data(data))
    engine.finalize_object()
    return engine.get_function_address(symbol), engine


def _pass_builder(machine: Any) -> Any:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    return llvm.create_pass_builder(machine, tuning)


def _machine(processor: Sequence[str]) -> Any:
    """With the settings of Numba's own."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target, (name, features) = llvm.Target.from_triple(llvm.get_process_triple()), processor
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, opt=3, reloc=relocation, jit=True)


if __name__ == "__main__":
    sys.stdout.buffer.write(translate(*json.load(sys.stdin)))
