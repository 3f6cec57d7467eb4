//! What goes into a program, in either language.

use std::env;
use std::path::{Path, PathBuf};

use syn::{Error, LitStr};

use super::arguments::{Arguments, Define, SourceArgument};
use super::bind::shared::Shared;
use super::source::compiler::Compiler;
use super::source::flatten::{self, FlatSource, Piece};
use super::source::lexer::Lexed;
use super::source::pins;
use crate::errors::Errors;

pub struct Inputs<'a> {
    pub arguments: &'a Arguments,
    pub shared: &'a [Shared],
    pub root: PathBuf,
    pieces: Vec<Piece>,
    pub dirs: Vec<PathBuf>,
}

impl<'a> Inputs<'a> {
    pub fn gather(arguments: &'a Arguments, shared: &'a [Shared]) -> syn::Result<Self> {
        let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
        let mut errors = Errors::default();
        let mut locate = |literal: &LitStr, what: &str, exists: fn(&Path) -> bool| {
            let path = root.join(literal.value());
            if !exists(&path) {
                let path = path.display();
                errors.add(
                    literal,
                    format!(
                        "there is no {what} `{path}`: paths start at the folder of `Cargo.toml`"
                    ),
                );
            }
            path
        };
        let declarations = shared.iter().map(|it| it.declaration.as_str()).collect();
        // As lines of the source, which no quoting can change.
        let define = |Define { name, value, .. }: &Define| format!("#define {name} {value}\n");
        let mut pieces = vec![
            Piece::Text { name: "<Rust types>", text: declarations },
            Piece::Text { name: "<defines>", text: arguments.defines.iter().map(define).collect() },
            // The runtime looks for this name, to put the macros of `load_with` there.
            Piece::Text { name: "<values>", text: "\n".into() },
        ];
        pieces.extend(arguments.parts.iter().map(|part| match part {
            SourceArgument::File(literal) => Piece::File(locate(literal, "file", Path::is_file)),
            SourceArgument::Inline(literal) => {
                Piece::Text { name: "<source>", text: literal.value().replace('\0', "\\0") }
            }
        }));
        let dirs = arguments
            .include
            .iter()
            .map(|literal| locate(literal, "folder", Path::is_dir))
            .collect();
        errors.finish().map(|()| Self { arguments, shared, root, pieces, dirs })
    }

    pub fn error(&self, message: String) -> Error {
        Error::new(self.arguments.span(), message)
    }

    /// The Rust types, as the kernels see them.
    pub fn declarations(&self) -> String {
        self.shared.iter().map(|it| it.declaration.as_str()).collect()
    }

    pub fn flatten(&self, compiler: &Compiler) -> Result<FlatSource, String> {
        for option in &self.arguments.options {
            // Drivers take quotes out as a shell would.
            let option = option.replace(['"', '\'', '\\'], "");
            let definition = option.trim_start_matches("-D");
            Lexed::new(compiler, definition)?.check("<options>", definition)?;
        }
        let mut flat = flatten::flatten(compiler, &self.root, &self.pieces, &self.dirs)?;
        if !flat.naming_files.is_empty() {
            let unit = compiler.preprocess(&flat.text, &[] as &[&str])?;
            let pins = pins::pin_macros(compiler, &unit, &flat.text, flat.naming_files.clone())?;
            flat.text = pins.apply(&flat.text);
        }
        Ok(flat)
    }
}
