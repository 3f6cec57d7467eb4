//! libclang, set up for OpenCL C.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clang::diagnostic::{Diagnostic, Severity};
use clang::source::SourceLocation;
use clang::{Clang, Entity, EntityKind, Index, TranslationUnit, Unsaved};

use crate::kernels::bind::types::unqualified;

/// How many of clang's errors are shown.
const SHOWN: usize = 10;
/// How much of a line is shown on each side of an error.
const EXCERPT: usize = 100;
/// What to do about errors that have these words.
const HELP: [(&str, &str); 2] = [
    ("unknown type name", "name a Rust type by `use` in this module, or a macro in `define(...)`"),
    ("file not found", "add the header's folder to `include = [...]`"),
];
/// libclang does not show the `kernel` keyword, so this makes it leave a mark.
const MARK_KERNELS: [&str; 2] =
    ["-D__kernel=__attribute__((annotate(\"kernel\"))) __kernel", "-Dkernel=__kernel"];

pub struct Compiler<'a> {
    index: &'a Index<'a>,
    flags: Vec<String>,
    /// The path under which text is parsed. No such file is made.
    pub main: PathBuf,
}

/// Loads libclang for `body`. A panic in the bindings becomes an error.
pub fn with_clang<R>(body: impl FnOnce(&Index, &Path) -> R) -> Result<R, String> {
    // Editors expand macros on several threads, and there can be only one `Clang`.
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    let missing = |what| {
        format!(
            "{what} not found: run `cargo hetero doctor --install`, or set LIBCLANG_PATH to libclang's folder"
        )
    };
    let clang = Clang::new().map_err(|_| missing("libclang was"))?;
    let headers =
        header_dir().ok_or_else(|| missing("clang's headers (`opencl-c-base.h`) were"))?;
    let index = Index::new(&clang, false, false);
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| body(&index, &headers)))
        .map_err(|_| "libclang could not describe this source".to_owned())
}

/// libclang cannot find its own headers when it is loaded into another program.
fn header_dir() -> Option<PathBuf> {
    let version = clang::get_version();
    let major = version.split_once("version ")?.1.split('.').next()?;
    let library = clang_sys::get_library()?.path().to_owned();
    let beside = [library.canonicalize().ok()?, library]
        .into_iter()
        .filter_map(|it| Some(it.parent()?.join("clang")));
    let system =
        [format!("/usr/lib/llvm-{major}/lib/clang"), "/usr/lib/clang".into()].map(PathBuf::from);
    let versions =
        beside.chain(system).filter_map(|dir| fs::read_dir(dir).ok()).flatten().flatten();
    versions
        .filter(|version| version.path().join("include/opencl-c-base.h").is_file())
        .min_by_key(|version| {
            version.file_name().to_string_lossy().split('.').next() != Some(major)
        })
        .map(|version| version.path().join("include"))
}

impl<'a> Compiler<'a> {
    pub fn new(
        index: &'a Index,
        headers: &Path,
        root: &Path,
        standard: &str,
        options: &[String],
    ) -> Self {
        let fixed = "-x cl -target spir64 -ferror-limit=0 -fparse-all-comments -fno-spell-checking \
            -Xclang -finclude-default-header -Xclang -fdeclare-opencl-builtins \
            -Wno-error=int-conversion -Wno-error=incompatible-pointer-types \
            -D__OPENCL_VERSION__=300 -D__IMAGE_SUPPORT__=1";
        let mut flags: Vec<_> = fixed.split(' ').map(String::from).collect();
        flags.extend([
            format!("-cl-std={standard}"),
            "-isystem".into(),
            headers.display().to_string(),
        ]);
        // Other options may be a driver's own, and do not change what the source means.
        let matters = |it: &&String| {
            it.starts_with("-D")
                || ["-cl-fast-relaxed-math", "-cl-single-precision-constant"].contains(&it.as_str())
        };
        flags.extend(options.iter().filter(matters).cloned());
        Self { index, flags, main: root.join("<source>") }
    }

    /// Parses `text`, with a record of its includes and macro uses, and with its kernels marked.
    pub fn parse(&self, text: &str) -> Result<TranslationUnit<'a>, String> {
        self.run(text, &MARK_KERNELS.map(String::from), false)
    }

    /// Is quicker, for callers that need only what the preprocessor does.
    pub fn preprocess(&self, text: &str, flags: &[String]) -> Result<TranslationUnit<'a>, String> {
        self.run(text, flags, true)
    }

    fn run(
        &self,
        text: &str,
        more_flags: &[String],
        skip_bodies: bool,
    ) -> Result<TranslationUnit<'a>, String> {
        let mut parser = self.index.parser(&self.main);
        parser.arguments(&[&self.flags, more_flags].concat()).detailed_preprocessing_record(true);
        parser
            .skip_function_bodies(skip_bodies)
            .unsaved(&[Unsaved::new(&self.main, text)])
            .parse()
            .map_err(|error| format!("libclang failed: {error}"))
    }
}

/// The number of errors in a unit that was parsed from `text`, and a report of them with their lines.
pub fn errors(unit: &TranslationUnit, text: &str) -> Option<(usize, String)> {
    let mut all = unit.get_diagnostics();
    all.retain(|it| it.get_severity() >= Severity::Error);
    let describe = |it: &Diagnostic| {
        let (location, message) = (it.get_location(), it.get_text());
        match location.get_entity().and_then(forbidden_parameter) {
            Some((name, remedy)) => {
                let located = at(location, text, &format!("the parameter `{name}`: {message}"));
                format!("{located}\nhelp: its size depends on the device, so use `{remedy}`")
            }
            None => at(location, text, &message),
        }
    };
    (!all.is_empty()).then(|| (all.len(), join(all.iter().map(describe))))
}

/// The name of a parameter whose type kernels cannot take, which clang leaves out, and a better type.
fn forbidden_parameter(entity: Entity) -> Option<(String, &'static str)> {
    let ty = entity.get_type().filter(|_| entity.get_kind() == EntityKind::ParmDecl)?;
    let remedy = match unqualified(ty).as_str() {
        "bool" => "uchar",
        "size_t" | "uintptr_t" => "ulong",
        "ptrdiff_t" | "intptr_t" => "long",
        _ => return None,
    };
    Some((entity.get_name()?, remedy))
}

pub fn join(errors: impl ExactSizeIterator<Item = String>) -> String {
    let (count, mut joined) = (errors.len(), Vec::from_iter(errors.take(SHOWN)).join("\n"));
    if count > SHOWN {
        let _ = write!(joined, "\nand {} more errors", count - SHOWN);
    }
    for (words, help) in HELP {
        if joined.contains(words) {
            let _ = write!(joined, "\nhelp: {help}");
        }
    }
    joined
}

/// `file:line:column: message`, and an excerpt of `text` with a caret.
pub fn at(location: SourceLocation, text: &str, message: &str) -> String {
    let (file, line, column) = location.get_presumed_location();
    let offset = location.get_expansion_location().offset as usize;
    let is_ours = location
        .get_expansion_location()
        .file
        .is_some_and(|it| it.get_path().ends_with("<source>"));
    let Some((before, after)) = text.split_at_checked(offset).filter(|_| is_ours) else {
        return message.to_owned();
    };
    let before: Vec<_> = before.chars().rev().take(EXCERPT).take_while(|&c| c != '\n').collect();
    let after = after.chars().take(EXCERPT).take_while(|&c| c != '\n');
    let excerpt = before.iter().rev().copied().chain(after).collect::<String>().replace('\t', " ");
    format!("{file}:{line}:{column}: {message}\n{excerpt}\n{}^", " ".repeat(before.len()))
}
