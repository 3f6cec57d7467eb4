//! clang's flags for CUDA C++, and the headers that stand in for a toolkit.

use std::collections::BTreeSet;
use std::path::Path;

use crate::kernels::source::compiler::Dialect;
use crate::kernels::source::flatten::Missing;

/// A compiler with NVRTC's macros and leniency, for the oldest card that is tested.
const FLAGS: &str = "-x cuda --cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib \
    -nostdinc -undef -std=c++17 -ferror-limit=0 -fparse-all-comments -fno-spell-checking \
    -Wno-everything -D__CUDACC__ -D__CUDACC_RTC__ -D__CUDA_ARCH__=700 -D__CUDACC_VER_MAJOR__=12 \
    -D__CUDACC_VER_MINOR__=0 -DCUDART_VERSION=12000 -D__linux__ -D__NVCC__ -U__CUDA__";

/// The macros that mean something else to clang than to NVRTC.
pub const BUILT_IN_MACROS: [&str; 14] = [
    "__host__",
    "__device__",
    "__global__",
    "__shared__",
    "__constant__",
    "__managed__",
    "__grid_constant__",
    "__forceinline__",
    "__noinline__",
    "__align__",
    "__launch_bounds__",
    "__maxnreg__",
    "assert",
    "offsetof",
];

/// hetero's own headers. A source gets each by including one whose name starts in one of these ways.
const ON_REQUEST: [(&[&str], &str); 3] = [
    (&["cooperative_groups"], include_str!("headers/cooperative_groups.cuh")),
    (&["cuda_fp16"], include_str!("headers/cuda_fp16.cuh")),
    (&["cuComplex", "cufft", "cublas", "cusparse"], include_str!("headers/complex.cuh")),
];

/// Headers of the system that sources often name in quotes, besides those that start with `cuda`.
const OF_THE_SYSTEM: &str = "assert cooperative_groups cublas cublas_v2 cufft curand curand_kernel cusparse cuComplex \
    device_functions device_launch_parameters float limits math math_constants mpi omp stddef stdint \
    stdio stdlib string time unistd vector_functions vector_types";

/// `options` are the user's for NVRTC.
pub fn dialect(options: &[String]) -> Dialect {
    let matters =
        |it: &&String| ["-D", "-U", "-std=", "--std="].iter().any(|start| it.starts_with(start));
    let flags = FLAGS.split(' ').map(String::from).chain(options.iter().filter(matters).cloned());
    Dialect {
        flags: flags.collect(),
        lexer: ["-xc++", "-std=c++17"],
        builtins: Some(include_str!("headers/builtins.cuh")),
        may_be_missing,
        reserved: &[],
        kernel_marks: &[],
    }
}

/// Host code includes much that device code does not need.
fn may_be_missing(Missing { name, is_quoted }: &Missing) -> bool {
    let stem = name.strip_suffix(".h").unwrap_or_default();
    !is_quoted || stem.starts_with("cuda") || OF_THE_SYSTEM.split(' ').any(|it| it == stem)
}

/// What goes in front of a source that has not found these headers, and has these Rust `types`.
pub fn supplied(missing: &[Missing], types: &str) -> String {
    let is_wanted = |start: &&str| {
        missing.iter().any(|it| it.name.starts_with(start))
            || *start == "cuda_fp16" && types.contains("__half")
    };
    let wanted = ON_REQUEST.into_iter().filter(|(starts, _)| starts.iter().any(is_wanted));
    let all = [(&["library"][..], include_str!("headers/library.cuh"))].into_iter().chain(wanted);
    all.map(|(names, text)| format!("#line 1 \"<{}>\"\n{text}", names[0])).collect()
}

/// NVRTC has the include guards of some of the toolkit's headers. Sources test for those, to choose
/// host code that clang has not seen.
pub fn without_guards(tested: &BTreeSet<String>) -> String {
    let guards = tested.iter().filter(|it| it.starts_with("__") && it.ends_with("_H__"));
    guards.map(|name| format!("#undef {name}\n")).collect()
}

/// A toolkit's own headers would declare again what NVRTC has built in.
pub fn is_toolkit(folder: &Path) -> bool {
    folder.join("cuda_runtime_api.h").is_file()
}

/// Whether device code has what it would take from this header.
pub fn is_supplied(name: &str) -> bool {
    const BUILT_IN: &str = "assert cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cstring cuda \
        cuda_runtime cuda_runtime_api device_launch_parameters float limits math stddef stdint stdio stdlib string";
    let stem = name.strip_suffix(".h").or(name.starts_with('c').then_some(name));
    BUILT_IN.split(' ').any(|it| Some(it) == stem)
}
