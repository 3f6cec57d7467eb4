//! clang's flags for OpenCL C.

use std::path::Path;

use crate::kernels::source::compiler::Dialect;
use crate::kernels::source::reserved::UNLAUNCHED;

/// A 64-bit device with every Khronos extension, whose compiler is as lenient as drivers are.
const FLAGS: &str = "-x cl -target spir64 -ferror-limit=0 -fparse-all-comments -fno-spell-checking \
    -fasm \
    -Wno-error=int-conversion -Wno-error=incompatible-pointer-types \
    -D__OPENCL_VERSION__=300 -D__IMAGE_SUPPORT__=1";
/// libclang does not show the `kernel` keyword, so this makes it leave a mark.
const MARK_KERNELS: [&str; 2] =
    ["-D__kernel=__attribute__((annotate(\"kernel\"))) __kernel", "-Dkernel=__kernel"];

/// How the names of vendors' functions start.
const VENDORS: [&str; 3] = ["intel_", "amd_", "arm_"];

/// Where clang takes the built-in functions from.
#[derive(Clone, Copy, PartialEq)]
pub enum Builtins {
    /// Its table of Khronos's.
    Table,
    /// Its header, which has the vendors' too, but takes far longer to read.
    Header,
}

impl Builtins {
    /// Whether the header may mend these errors.
    pub fn are_missed_in(errors: &str) -> bool {
        VENDORS.iter().any(|start| errors.contains(&format!("'{start}")))
    }
}

/// `headers` are clang's own, and `options` are the user's for the device's compiler.
pub fn dialect(headers: &Path, builtins: Builtins, standard: &str, options: &[String]) -> Dialect {
    let mut flags: Vec<_> = FLAGS.split(' ').map(String::from).collect();
    flags.extend([format!("-cl-std={standard}"), "-isystem".into(), headers.display().to_string()]);
    if builtins == Builtins::Table {
        flags.extend(
            ["-Xclang", "-finclude-default-header", "-Xclang", "-fdeclare-opencl-builtins"]
                .map(String::from),
        );
    } else {
        flags.extend(["-cl-no-stdinc", "-Xclang", "-finclude-default-header"].map(String::from));
    }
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
