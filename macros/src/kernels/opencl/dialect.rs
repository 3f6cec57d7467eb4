//! clang's flags for OpenCL C.

use std::path::Path;

use crate::kernels::source::compiler::Dialect;
use crate::kernels::source::reserved::UNLAUNCHED;

/// A 64-bit device with every Khronos extension, whose compiler is as lenient as drivers are.
const FLAGS: &str = "-x cl -target spir64 -ferror-limit=0 -fparse-all-comments -fno-spell-checking \
    -Xclang -finclude-default-header -Xclang -fdeclare-opencl-builtins \
    -Wno-error=int-conversion -Wno-error=incompatible-pointer-types \
    -D__OPENCL_VERSION__=300 -D__IMAGE_SUPPORT__=1";
/// libclang does not show the `kernel` keyword, so this makes it leave a mark.
const MARK_KERNELS: [&str; 2] =
    ["-D__kernel=__attribute__((annotate(\"kernel\"))) __kernel", "-Dkernel=__kernel"];

/// `headers` are clang's own, and `options` are the user's for the device's compiler.
pub fn dialect(headers: &Path, standard: &str, options: &[String]) -> Dialect {
    let mut flags: Vec<_> = FLAGS.split(' ').map(String::from).collect();
    flags.extend([format!("-cl-std={standard}"), "-isystem".into(), headers.display().to_string()]);
    // Other options may be a driver's own, and do not change what the source means.
    let matters = |it: &&String| {
        it.starts_with("-D")
            || ["-cl-fast-relaxed-math", "-cl-single-precision-constant"].contains(&it.as_str())
    };
    flags.extend(options.iter().filter(matters).cloned());
    Dialect {
        flags,
        lexer: ["-xc", "-std=c99"],
        builtins: None,
        may_be_missing: |_| false,
        reserved: &UNLAUNCHED,
        kernel_marks: &MARK_KERNELS,
    }
}
