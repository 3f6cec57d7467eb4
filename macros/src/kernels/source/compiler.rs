//! Loading libclang, and parsing text with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clang::{Clang, Index, Parser, TranslationUnit, Unsaved};

use super::flatten::Missing;

/// The file name under which text is parsed.
pub const MAIN: &str = "<source>";
/// The name under which a dialect's builtins are parsed.
pub const BUILTINS: &str = "/<builtins>";

/// How clang is to read a kernel language.
pub struct Dialect {
    pub flags: Vec<String>,
    /// The flags for reading only tokens.
    pub lexer: [&'static str; 2],
    /// Declarations that clang does not have, and the device's compiler does.
    pub builtins: Option<&'static str>,
    /// Whether an `#include` that finds nothing is left out, rather than an error.
    pub may_be_missing: fn(&Missing) -> bool,
    /// Words that a source may not hold, as they would run code without a launch.
    pub reserved: &'static [&'static str],
    /// More flags, which make each kernel leave a mark in the syntax tree.
    pub kernel_marks: &'static [&'static str],
}

pub struct Compiler<'a> {
    index: &'a Index<'a>,
    pub dialect: Dialect,
    /// The path of [`MAIN`]. No such file is made.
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
    pub fn new(index: &'a Index, root: &Path, dialect: Dialect) -> Self {
        Self { index, dialect, main: root.join(MAIN) }
    }

    /// Parses `text`, with a record of its includes and macro uses, and with its kernels marked.
    pub fn parse(&self, text: &str) -> Result<TranslationUnit<'a>, String> {
        self.run(text, &mut self.parser(self.dialect.kernel_marks))
    }

    /// Is quicker, for callers that need only what the preprocessor does.
    pub fn preprocess(
        &self,
        text: &str,
        flags: &[impl AsRef<str>],
    ) -> Result<TranslationUnit<'a>, String> {
        self.run(text, self.parser(flags).skip_function_bodies(true))
    }

    /// Reads no header, for callers that need only tokens.
    pub fn load(&self, text: &str) -> Result<TranslationUnit<'a>, String> {
        let mut parser = self.index.parser(&self.main);
        let [language, standard] = self.dialect.lexer;
        self.run(text, parser.arguments(&[language, standard, "-nostdinc"]).single_file_parse(true))
    }

    fn parser(&self, more_flags: &[impl AsRef<str>]) -> Parser<'a> {
        let flags = self.dialect.flags.iter().map(String::as_str);
        let mut flags: Vec<_> = flags.chain(more_flags.iter().map(AsRef::as_ref)).collect();
        flags.extend(self.dialect.builtins.iter().flat_map(|_| ["-include", BUILTINS]));
        let mut parser = self.index.parser(&self.main);
        parser.arguments(&flags).detailed_preprocessing_record(true);
        // A missing header would otherwise end all messages.
        parser.keep_going(self.dialect.builtins.is_some());
        parser
    }

    fn run(&self, text: &str, parser: &mut Parser<'a>) -> Result<TranslationUnit<'a>, String> {
        let mut files = vec![Unsaved::new(&self.main, text)];
        files.extend(self.dialect.builtins.map(|text| Unsaved::new(BUILTINS, text)));
        let parsed = parser.unsaved(&files).parse();
        parsed.map_err(|error| format!("libclang failed: {error}"))
    }
}
