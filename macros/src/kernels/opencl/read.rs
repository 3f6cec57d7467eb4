//! Reads a program with clang, into all that its bindings need.

use std::env;
use std::path::{Path, PathBuf};

use clang::{Index, TranslationUnit};
use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Error, LitStr};

use super::dialect::dialect;
use super::{embed, lower};
use crate::errors::Errors;
use crate::kernels::arguments::{Arguments, Define, SourceArgument};
use crate::kernels::bind::expand::Bindings;
use crate::kernels::bind::shared::Shared;
use crate::kernels::bind::signature::{self, Kernel};
use crate::kernels::bind::types::TypeBinder;
use crate::kernels::source::compiler::{self, Compiler};
use crate::kernels::source::flatten::{self, FlatSource, Piece};
use crate::kernels::source::lexer::Lexed;
use crate::kernels::source::{diagnostics, pins, reserved};

struct Inputs<'a> {
    arguments: &'a Arguments,
    shared: &'a [Shared],
    root: PathBuf,
    pieces: Vec<Piece>,
    dirs: Vec<PathBuf>,
}

pub fn read(module: &Ident, arguments: &Arguments, shared: &[Shared]) -> syn::Result<Bindings> {
    let inputs = Inputs::gather(arguments, shared)?;
    compiler::with_clang(|index, headers| inputs.read(module, index, headers))
        .map_err(|it| inputs.error(it))?
}

impl<'a> Inputs<'a> {
    fn gather(arguments: &'a Arguments, shared: &'a [Shared]) -> syn::Result<Self> {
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

    fn error(&self, message: String) -> Error {
        Error::new(self.arguments.span(), message)
    }

    /// Takes the source for the oldest OpenCL C that it is valid in, which most devices can run.
    fn read(&self, module: &Ident, index: &Index, headers: &Path) -> syn::Result<Bindings> {
        let (chosen, error) = (self.arguments.standard.as_deref(), |it| self.error(it));
        let mut fewest: Option<(usize, String)> = None;
        for standard in chosen.as_ref().map_or(&["CL1.2", "CL2.0"][..], std::slice::from_ref) {
            let dialect = dialect(headers, standard, &self.arguments.options);
            let compiler = Compiler::new(index, &self.root, dialect);
            let (flat, unit) = self.parse(&compiler).map_err(error)?;
            if let Some(errors) = diagnostics::errors(&unit, &flat.text) {
                fewest = fewest.filter(|earlier| earlier.0 < errors.0).or(Some(errors));
                continue;
            }
            reserved::check_declarations(&unit, &flat.text).map_err(error)?;
            let (kernels, types) = self.bind(&unit, &flat.text)?;
            let lowerings = match *standard {
                "CL1.2" => Vec::new(),
                _ => lower::lower(&compiler, &unit, &flat),
            };
            let source = embed::source(module, self.arguments, &flat, &kernels, &lowerings);
            let (files, items, types) = (flat.files, types.items, types.idents);
            return Ok(Bindings { source, files, kernels, items, types });
        }
        Err(self.error(fewest.unwrap_or_default().1))
    }

    fn parse<'tu>(
        &self,
        compiler: &Compiler<'tu>,
    ) -> Result<(FlatSource, TranslationUnit<'tu>), String> {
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
        compiler.parse(&flat.text).map(|unit| (flat, unit))
    }

    fn bind<'tu>(
        &self,
        unit: &'tu TranslationUnit,
        text: &str,
    ) -> syn::Result<(Vec<Kernel>, TypeBinder<'a, 'tu>)> {
        let top_level = unit.get_entity().get_children();
        let (mut types, mut errors) = (TypeBinder::new(&top_level, self.shared), Errors::default());
        let (mut kernels, mut skip) = (Vec::new(), self.arguments.skip.clone());
        for function in top_level.iter().copied().filter(signature::is_kernel) {
            let name = function.get_name().unwrap_or_default();
            if skip.extract_if(.., |skipped| skipped.unraw() == name).count() == 0 {
                match signature::kernel(function, &mut types, text) {
                    Ok(kernel) => kernels.push(kernel),
                    Err(message) => errors.push(self.error(message)),
                }
            }
        }
        skip.iter().for_each(|name| errors.add(name, format!("the source has no kernel `{name}`")));
        errors.finish().map(|()| (kernels, types))
    }
}
