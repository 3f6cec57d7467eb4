//! Getting the definitions of the Rust types that a module names by `use`.
//!
//! A datatype has a macro of its own name, which appends the definition to a request and passes
//! that to `resume_kernels!`. The request goes from macro to macro until it has all definitions.

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{DeriveInput, Ident, Item, UseTree};

use crate::errors::Errors;

pub struct DefinitionRequest {
    pub module: Ident,
    pub arguments: TokenStream,
    /// The names of the types within the module.
    names: Vec<Ident>,
    /// Their definitions so far, in braces.
    answers: Vec<Group>,
}

impl DefinitionRequest {
    pub fn new(module: Ident, arguments: TokenStream, items: &[Item]) -> syn::Result<Self> {
        let (mut names, mut errors) = (Vec::new(), Errors::default());
        for item in items {
            match item {
                Item::Use(import) => collect(&import.tree, &mut names, &mut errors),
                other => errors
                    .add(other, "this module can hold only `use` items: define this outside it"),
            }
        }
        errors.finish().map(|()| Self { module, arguments, names, answers: Vec::new() })
    }

    pub fn start(&self) -> TokenStream {
        quote!(::hetero::__private::resume_kernels! { #self })
    }

    pub fn ask_next(&self) -> Option<TokenStream> {
        let name = self.names.get(self.answers.len())?;
        // For any other item rustc cannot find the macro, and the name that it gives is all the
        // explanation that there can be.
        let alias = format_ident!("{}_must_be_a_hetero_datatype_and_not_an_alias", name);
        Some(quote! {
            #[allow(unused_imports)]
            use self::#name as #alias;
            #alias! { #self }
        })
    }

    /// Each type's name in the module, and its definition.
    pub fn definitions(&self) -> syn::Result<Vec<(Ident, DeriveInput)>> {
        let define =
            |(name, answer): (&Ident, &Group)| Ok((name.clone(), syn::parse2(answer.stream())?));
        self.names.iter().zip(&self.answers).map(define).collect()
    }
}

fn collect(tree: &UseTree, names: &mut Vec<Ident>, errors: &mut Errors) {
    match tree {
        // Kernels know the vector types already.
        UseTree::Path(path) if path.ident == "hetero" => {}
        UseTree::Path(path) => collect(&path.tree, names, errors),
        UseTree::Group(group) => group.items.iter().for_each(|tree| collect(tree, names, errors)),
        UseTree::Name(name) if name.ident == "self" => {
            errors.add(name, "name the module's types, not the module");
        }
        UseTree::Name(name) => names.push(name.ident.clone()),
        UseTree::Rename(rename) if rename.rename == "_" => {
            errors.add(rename, "kernels need a name for this type");
        }
        UseTree::Rename(rename) => names.push(rename.rename.clone()),
        UseTree::Glob(glob) => {
            errors.add(glob, "kernels cannot see through a glob: name each type");
        }
    }
}

impl ToTokens for DefinitionRequest {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { module, arguments, names, answers } = self;
        tokens.extend(quote!(#module (#arguments) [#(#names)*] #(#answers)*));
    }
}

impl Parse for DefinitionRequest {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        fn all<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
            std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
        }
        let (module, arguments, names) =
            (input.parse()?, input.parse::<Group>()?.stream(), input.parse::<Group>()?);
        let names = syn::parse::Parser::parse2(all, names.stream())?;
        Ok(Self { module, arguments, names, answers: all(input)? })
    }
}
