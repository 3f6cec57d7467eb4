//! Loading libclang, and parsing text with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clang::{Clang, Index, Parser, TranslationUnit, Unsaved};

/// The file name under which text is parsed.
pub const MAIN: &str = "<source>";

/// How clang is to read a kernel language.
pub struct Dialect {
    pub flags: Vec<String>,
    /// More flags, which make each kernel leave a mark in the syntax tree.
    pub kernel_marks: &'static [&'static str],
}

pub struct Compiler<'a> {
    index: &'a Index<'a>,
    dialect: Dialect,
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
        self.run(text, parser.arguments(&["-xc", "-std=c99", "-nostdinc"]).single_file_parse(true))
    }

    fn parser(&self, more_flags: &[impl AsRef<str>]) -> Parser<'a> {
        let flags = self.dialect.flags.iter().map(String::as_str);
        let flags: Vec<_> = flags.chain(more_flags.iter().map(AsRef::as_ref)).collect();
        let mut parser = self.index.parser(&self.main);
        parser.arguments(&flags).detailed_preprocessing_record(true);
        parser
    }

    fn run(&self, text: &str, parser: &mut Parser<'a>) -> Result<TranslationUnit<'a>, String> {
        let parsed = parser.unsaved(&[Unsaved::new(&self.main, text)]).parse();
        parsed.map_err(|error| format!("libclang failed: {error}"))
    }
}
