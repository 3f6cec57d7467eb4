//! Reads a program with clang, into all that its bindings need.

use std::env;
use std::path::{Path, PathBuf};

use clang::{Index, TranslationUnit};
use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{Error, LitStr};

use super::lower::{self, Lowering};
use crate::errors::Errors;
use crate::kernels::arguments::{Arguments, Part};
use crate::kernels::bind::shared::Shared;
use crate::kernels::bind::signature::{self, Kernel};
use crate::kernels::bind::types::Types;
use crate::kernels::source::compiler::{self, Compiler};
use crate::kernels::source::flatten::{self, Flat, Piece};

pub struct Program {
    pub text: String,
    /// Every file that went into the text.
    pub files: Vec<PathBuf>,
    pub kernels: Vec<Kernel>,
    /// The mirrors of its types, and assertions about layouts.
    pub items: TokenStream,
    /// The names of the types in the module.
    pub types: Vec<Ident>,
    /// Empty for OpenCL C 1.2.
    pub lowerings: Vec<Lowering>,
}

struct Inputs<'a> {
    arguments: &'a Arguments,
    shared: &'a [Shared],
    root: PathBuf,
    pieces: Vec<Piece>,
    dirs: Vec<PathBuf>,
}

pub fn read(arguments: &Arguments, shared: &[Shared]) -> syn::Result<Program> {
    let inputs = Inputs::gather(arguments, shared)?;
    compiler::with_clang(|index, headers| inputs.read(index, headers))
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
        let mut pieces = vec![
            Piece::Text { name: "<Rust types>", text: declarations },
            Piece::Text { name: "<defines>", text: arguments.defines.clone() },
        ];
        pieces.extend(arguments.parts.iter().map(|part| match part {
            Part::File(literal) => Piece::File(locate(literal, "file", Path::is_file)),
            Part::Inline(literal) => {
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
    fn read(&self, index: &Index, headers: &Path) -> syn::Result<Program> {
        let chosen = self.arguments.standard.as_deref();
        let mut fewest: Option<(usize, String)> = None;
        for standard in chosen.as_ref().map_or(&["CL1.2", "CL2.0"][..], std::slice::from_ref) {
            let compiler =
                Compiler::new(index, headers, &self.root, standard, &self.arguments.options);
            let flat = flatten::flatten(&compiler, &self.root, &self.pieces, &self.dirs)
                .map_err(|it| self.error(it))?;
            let unit = compiler.parse(&flat.text).map_err(|it| self.error(it))?;
            let Some(errors) = compiler::errors(&unit, &flat.text) else {
                let lowerings = match *standard {
                    "CL1.2" => Vec::new(),
                    _ => lower::lower(&compiler, &unit, &flat.text),
                };
                return self.bind(&unit, flat, lowerings);
            };
            fewest = fewest.filter(|earlier| earlier.0 < errors.0).or(Some(errors));
        }
        Err(self.error(fewest.unwrap_or_default().1))
    }

    fn bind(
        &self,
        unit: &TranslationUnit,
        flat: Flat,
        lowerings: Vec<Lowering>,
    ) -> syn::Result<Program> {
        let top_level = unit.get_entity().get_children();
        let (mut types, mut errors) = (Types::new(&top_level, self.shared), Errors::default());
        let (mut kernels, mut skip) = (Vec::new(), self.arguments.skip.clone());
        for function in top_level.iter().copied().filter(signature::is_kernel) {
            let name = function.get_name().unwrap_or_default();
            if skip.extract_if(.., |skipped| skipped.unraw() == name).count() == 0 {
                match signature::kernel(function, &mut types, &flat.text) {
                    Ok(kernel) => kernels.push(kernel),
                    Err(message) => errors.push(self.error(message)),
                }
            }
        }
        skip.iter().for_each(|name| errors.add(name, format!("the source has no kernel `{name}`")));
        errors.finish()?;
        Ok(Program {
            text: flat.text,
            files: flat.files,
            kernels,
            items: types.items,
            types: types.idents,
            lowerings,
        })
    }
}
