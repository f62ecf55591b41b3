"""A Numba pipeline that optimises each kernel once, with all that it calls.

Left to itself, Numba optimises every function and makes machine code of it, and does both again in each of its callers.
Here a function that only kernels call stays LLVM's input. This leans on Numba's insides, so its version is capped.
"""

from typing import TYPE_CHECKING, Any

from llvmlite.binding import create_new_module_pass_manager

if TYPE_CHECKING:  # Numba does not describe its insides.
    Compiler = Any
    JITCodeLibrary = Any
else:
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only what shrinks Numba's wordy output, which every caller would otherwise have to shrink."""
        module.data_layout = self._codegen._data_layout
        passes = create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self._codegen._pass_builder())


class _Part(_Library):
    def finalize(self) -> None:
        self._finalized = True


class _Whole(_Library):
    def finalize(self) -> None:
        self._own = {function.name for function in self.get_defined_functions()}
        self._linking_libraries: list[Any] = list(dict.fromkeys(self._linking_libraries))
        for part in self._linking_libraries:  # It grows as it is read, until it holds all that is called.
            called = dict.fromkeys(part._linking_libraries if isinstance(part, _Part) else ())
            self._linking_libraries += [each for each in called if each not in self._linking_libraries]
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.name not in self._own:
                function.linkage = "internal"  # LLVM may then drop the arrays that it is passed and does not use.
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False, slp_vectorize=False)
        passes.run(self._final_module, builder)


class KernelCompiler(Compiler):
    def define_pipelines(self) -> Any:
        state, is_part = self.state, self.state.flags.no_cpython_wrapper
        state.library = (_Part if is_part else _Whole)(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        if is_part:  # It has no machine code, but Numba files every function under a callable of its own.
            state.targetctx.get_executable = lambda *_: object().__sizeof__
        return super().define_pipelines()
