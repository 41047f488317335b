"""All our use of Numba's private classes. `pyproject.toml` bounds the versions that it fits.

Left to itself, Numba optimises each function, turns it into machine code, and optimises it again
inside every caller. The target that is registered here stops at LLVM's unoptimised text, so that
`linking` can optimise once. It shares no state with the functions that a user compiles.
"""

import operator
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

from llvmlite import ir
from numba import _dynfunc
from numba.core import (
    callconv,
    callwrapper,
    codegen,
    compiler,
    compiler_machinery,
    config,
    cpu,
    descriptors,
    dispatcher,
    ir_utils,
    lowering,
    ssa,
    target_extension,
    typed_passes,
    types,
    typing,
    untyped_passes,
)
from numba.core.compiler_lock import global_compiler_lock

from jiumoku.envs.compiled import indexing
from jiumoku.envs.compiled.linking import Code

TARGET = "jiumoku"
Signature = tuple[types.Type, ...]

_OPTIONS = {
    "nopython": True,
    "boundscheck": None,  # left to NUMBA_BOUNDSCHECK
    "debug": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "_nrt": False,  # no allocation, and so no reference counts
}


class _Lower(lowering.Lower):
    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        """Numba works out an operator's type up to four more times, for the sake of powers."""
        context, kinds = self.context, self.fndesc.calltypes[expression].args
        if operation is operator.pow or not all(isinstance(it, types.Number) for it in kinds):
            return super().lower_binop(result_type, expression, operation)
        function = context.typing_context.resolve_value_type(operation)
        signature = context.typing_context.resolve_function_type(function, kinds, {})
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), kinds))
        result = context.get_function(function, signature)(self.builder, operands)
        return context.cast(self.builder, result, signature.return_type, result_type)


_pass = compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)


# Numba's next two then work out each variable's lifetime, which nothing here reads.
@_pass
class _AddPhis(untyped_passes.ReconstructSSA):
    _name = "jiumoku_add_phis"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = ssa.reconstruct_ssa(state.func_ir)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


@_pass
class _StripPhis(typed_passes.PreLowerStripPhis):
    _name = "jiumoku_strip_phis"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = self._strip_phi_nodes(state.func_ir)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


@_pass
class _Lowering(typed_passes.NativeLowering):
    _name, lowering_class = "jiumoku_lowering", _Lower


# Of Numba's two dozen passes, those that plain loops over numbers and arrays need.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.GenericRewrites,
    _AddPhis,
    typed_passes.NopythonTypeInference,
    _StripPhis,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class _ShortPipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler_machinery.PassManager(TARGET)
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        return [passes]


class _TextLibrary(codegen.CodeLibrary):
    def __init__(self, generator: Any, name: str) -> None:
        super().__init__(generator, name)
        self.code = Code()

    def add_ir_module(self, module: ir.Module) -> None:
        self.code.modules.append(str(module))

    def add_linking_library(self, library: "_TextLibrary") -> None:
        self.code.callees.append(library.code)

    def _refuse(self, *args: Any) -> Any:
        raise TypeError("a kernel's library holds only text")

    finalize = get_function = get_llvm_str = get_asm_str = _refuse


class _TypingContext(typing.Context):
    """Remembers each call's type, which Numba would work out again in every round of inference."""

    _resolved: dict[Any, Any]

    def init(self) -> None:
        self._resolved = {}

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        # A name stands for an index by a constant, which may be an unhashable slice.
        if keywords or isinstance(function, str | types.RecursiveCall):
            return super().resolve_function_type(function, args, keywords)
        if (call := (function, *args)) not in self._resolved:
            self._resolved[call] = super().resolve_function_type(function, args, keywords)
        return self._resolved[call]


class _Calls(callconv.CPUCallConv):
    def return_status_propagate(self, builder: Any, status: Any) -> None:
        """Kernels have no `try`, so a callee's exception always ends them."""
        builder.store(status.excinfoptr, self._get_excinfo_argument(builder.function))
        builder.ret(status.code)


class _TargetContext(cpu.CPUContext):
    call_conv = cached_property(_Calls)

    def init(self) -> None:
        super().init()
        self.codegen()._library_class = _TextLibrary
        self._sizes: dict[str, int] = {}

    def load_additional_registries(self) -> None:
        """Only what kernels use: strings, containers and the allocator take a second to load."""
        for name in ("builtins", "iterators", "numbers", "rangeobj", "slicing", "tupleobj"):
            __import__(f"numba.cpython.{name}")
        from numba.cpython import mathimpl
        from numba.np import arrayobj  # noqa: F401

        self.install_registry(mathimpl.registry)

    def get_function(self, function: Any, signature: Any, _firstcall: bool = True) -> Any:
        key = function.typing_key if isinstance(function, types.Function) else function
        own = indexing.shortcut(self, key, signature)
        return own or super().get_function(function, signature, _firstcall)

    def get_getattr(self, owner: Any, name: str) -> Any:
        if isinstance(owner, types.Record) and isinstance(owner.typeof(name), types.NestedArray):
            return indexing.array_field
        return super().get_getattr(owner, name)

    def get_abi_sizeof(self, kind: ir.Type) -> int:
        """Numba has LLVM parse a module for each answer."""
        if (name := str(kind)) not in self._sizes:
            self._sizes[name] = super().get_abi_sizeof(kind)
        return self._sizes[name]

    def post_lowering(self, module: Any, library: Any) -> None:
        """Numba would link its allocator here."""

    def get_executable(self, library: Any, description: Any, environment: Any) -> Any:
        return description  # callers use it only as a key

    def call_unresolved(self, builder: Any, name: str, signature: Any, args: Any) -> Any:
        raise TypeError("a kernel may recur only by calling itself, with 64-bit integers")


class _Target(target_extension.CPU):
    pass


target_extension.target_registry[TARGET] = _Target


class _Descriptor(descriptors.TargetDescriptor):
    options = cpu.CPUTargetOptions
    typing_context = _TypingContext()
    target_context = _TargetContext(typing_context, TARGET)


class _PythonWrapper(callwrapper.PyCallWrapper):
    def get_env(self, api: Any, builder: Any) -> None:
        """Numbers and tuples are returned without one, so machine code is all there is to keep."""


class _Lowered(dispatcher.Dispatcher):
    """A function that only compiled code calls, such as Numba's own `min`."""

    targetdescr = _Descriptor(TARGET)

    def add_overload(self, result: Any) -> None:
        self.overloads[result.signature.args] = result


class Dispatcher(_Lowered):
    """A function that kernels and Python can call. A subclass provides the machine code."""

    __name__: str

    def __init__(self, function: Callable[..., Any], is_inlined: bool) -> None:
        if function.__code__.co_exceptiontable:
            raise TypeError(f"a kernel cannot catch exceptions, as {function.__name__} tries to")
        # Unless it is stated, a function would take this option from its first caller.
        options = {**_OPTIONS, "forceinline": is_inlined}
        super().__init__(function, targetoptions=options, pipeline_class=_ShortPipeline)
        self._entries: dict[Signature, Callable[..., Any]] = {}

    def was_lowered(self, code: Code) -> None:
        """Called as soon as this function has been turned into text for one more signature."""

    def load(self, signature: Signature) -> tuple[int, object]:
        """The address of `lower_entry`'s function, and an object that keeps it in memory."""
        raise NotImplementedError

    def lower_entry(self, signature: Signature, symbol: str) -> Code:
        """A C function that takes Python's arguments and calls this one without the GIL."""
        with global_compiler_lock, target_extension.target_override(TARGET):
            self.compile(signature)
            result = self.overloads[signature]
            context, description = result.target_context, result.fndesc
            module = context.create_module(symbol)
            kind = context.call_conv.get_function_type(description.restype, signature)
            callee = ir.Function(module, kind, description.llvm_func_name)
            wrapper = _PythonWrapper(context, module, callee, description, None, None, True)
            wrapper.build()[0].name = symbol
            return Code(symbol, [str(module)], [result.library.code])

    def add_overload(self, result: Any) -> None:
        super().add_overload(result)
        result.library.code.symbol = result.fndesc.llvm_func_name
        self.was_lowered(result.library.code)

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Numba would compile a copy for each integer literal and width."""
        return super().get_call_template(tuple(map(_widen, args)), keywords)

    def _compile_for_args(self, *args: Any) -> Callable[..., Any]:
        signature = tuple(map(self.typeof_pyval, args))
        address, owner = self.load(signature)
        module, unused = sys.modules[__name__], _dynfunc.Environment({})
        entry = _dynfunc.make_function(module, self.__name__, "", address, unused, owner)
        if self._entries.setdefault(signature, entry) is entry:  # another thread may have won
            self._insert([argument._code for argument in signature], entry, False)
        return self._entries[signature]


def processor() -> tuple[str, str]:
    """Its name and features, which NUMBA_CPU_NAME and NUMBA_CPU_FEATURES can set."""
    _, name, features = _Descriptor.target_context.codegen().magic_tuple()
    return name, features


def checks_bounds() -> bool:
    return bool(config.BOUNDSCHECK)


def _widen(argument: types.Type) -> types.Type:
    argument = types.unliteral(argument)
    if isinstance(argument, types.Integer) and argument != types.uint64:
        return types.int64
    return argument


def _jit(forceinline: bool = False, **ignored: Any) -> Callable[[Any], _Lowered]:
    """For the functions of `@overload`. Unlike Numba's, it takes no notice of NUMBA_DISABLE_JIT."""
    options = {**_OPTIONS, "forceinline": forceinline}
    return lambda function: _Lowered(function, targetoptions=options)


target_extension.dispatcher_registry[_Target] = _Lowered
target_extension.jit_registry[_Target] = _jit
