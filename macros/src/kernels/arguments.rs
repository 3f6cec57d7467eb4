//! What stands in the attribute's parentheses.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Lit, LitStr, Macro, Token, bracketed, parenthesized, token};

const EXPECTED: &str = "expected a file name, `source = \"...\"`, `include = [...]`, \
    `define(...)`, `defaults(...)`, `options = \"...\"`, `skip(...)`, `instances(...)` or `language = \"...\"`";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Language {
    #[default]
    OpenCl,
    Cuda,
}

#[derive(Default)]
pub struct Arguments {
    pub language: Language,
    pub parts: Vec<SourceArgument>,
    pub include: Vec<LitStr>,
    pub defines: Vec<Define>,
    /// For the device's compiler, without `-cl-std`.
    pub options: Vec<String>,
    pub standard: Option<String>,
    pub skip: Vec<Ident>,
    pub instances: Vec<Instance>,
    /// What `language` said, if it was given.
    stated: Option<Language>,
}

pub enum SourceArgument {
    File(LitStr),
    Inline(LitStr),
}

impl Arguments {
    /// Where errors in the source are shown.
    pub fn span(&self) -> Span {
        match self.parts.first() {
            Some(SourceArgument::File(literal) | SourceArgument::Inline(literal)) => literal.span(),
            None => Span::call_site(),
        }
    }

    /// What follows each `-D` among the options: `NAME`, `NAME=value` or `NAME(x)=value`.
    pub fn defined_by_options(&self) -> impl Iterator<Item = &str> {
        self.options.iter().filter_map(|option| option.strip_prefix("-D"))
    }

    /// The macros that are Rust's constants too.
    pub fn constants(&self) -> BTreeMap<&str, usize> {
        let last = BTreeMap::from_iter(self.defines.iter().map(|it| (&*it.name, it.constant())));
        last.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// What the runtime must know of the macros.
    pub fn macro_rules(&self) -> TokenStream {
        let constants = self.constants().into_iter().map(|(name, value)| quote!((#name, #value)));
        let required =
            self.defines.iter().filter(|it| it.is_default && it.is_bare).map(|it| &it.name);
        quote!(::hetero::__private::MacroRules { constants: &[#(#constants),*], required: &[#(#required),*] })
    }

    fn parse_one(&mut self, input: ParseStream) -> syn::Result<()> {
        if input.peek(LitStr) || input.fork().parse::<Macro>().is_ok() {
            self.parts.push(SourceArgument::File(path(input)?));
            return Ok(());
        }
        let key: Ident = input.parse().map_err(|error| Error::new(error.span(), EXPECTED))?;
        let text = || input.parse::<Token![=]>().and_then(|_| input.parse::<LitStr>());
        let list;
        match key.to_string().as_str() {
            "source" => self.parts.push(SourceArgument::Inline(text()?)),
            "options" => self.add_options(&text()?)?,
            "include" if input.peek2(token::Bracket) => {
                input.parse::<Token![=]>()?;
                bracketed!(list in input);
                self.include.extend(list.parse_terminated(path, Token![,])?);
            }
            "include" => self.include.push(input.parse::<Token![=]>().and_then(|_| path(input))?),
            "define" => {
                parenthesized!(list in input);
                self.defines.extend(list.parse_terminated(Define::parse, Token![,])?);
            }
            "defaults" => {
                parenthesized!(list in input);
                let all = list.parse_terminated(Define::parse, Token![,])?.into_iter();
                self.defines.extend(all.map(|it| Define {
                    whole_number: None,
                    is_default: true,
                    ..it
                }));
            }
            "skip" => {
                parenthesized!(list in input);
                self.skip.extend(list.parse_terminated(Ident::parse_any, Token![,])?);
            }
            "instances" => {
                parenthesized!(list in input);
                self.instances.extend(list.parse_terminated(Instance::parse, Token![,])?);
            }
            "language" => {
                let name = text()?;
                self.stated = Some(match &*name.value().to_lowercase() {
                    "opencl" => Language::OpenCl,
                    "cuda" => Language::Cuda,
                    _ => return Err(Error::new(name.span(), "expected \"opencl\" or \"cuda\"")),
                });
            }
            _ => return Err(Error::new(key.span(), EXPECTED)),
        }
        Ok(())
    }

    /// The language that the files' names tell of.
    fn language_of_files(&self) -> syn::Result<Language> {
        let named = |endings: &[&str]| {
            self.parts.iter().find_map(|part| match part {
                SourceArgument::File(name) => endings
                    .iter()
                    .any(|it| name.value().to_lowercase().ends_with(it))
                    .then_some(name),
                SourceArgument::Inline(_) => None,
            })
        };
        match (named(&[".cl"]), named(&[".cu", ".cuh"])) {
            (Some(_), Some(file)) => {
                Err(Error::new(file.span(), "OpenCL and CUDA files need a module each"))
            }
            (_, Some(_)) => Ok(Language::Cuda),
            _ => Ok(Language::OpenCl),
        }
    }

    fn add_options(&mut self, literal: &LitStr) -> syn::Result<()> {
        let refuse = |message| Err(Error::new(literal.span(), message));
        for option in literal.value().split_whitespace() {
            match option.strip_prefix("-cl-std=") {
                Some("CL1.0" | "CL1.1" | "CL1.2") => self.standard = Some("CL1.2".into()),
                Some(standard @ ("CL2.0" | "CL3.0")) => self.standard = Some(standard.into()),
                Some(_) => return refuse("`-cl-std` must be `CL1.2`, `CL2.0` or `CL3.0`"),
                None if option.starts_with("-I") => {
                    return refuse("`-I` needs the files at run time: use `include = [...]`");
                }
                None if option.starts_with("-include") || option.starts_with("-imacros") => {
                    return refuse(
                        "this option needs a file at run time: name it among the sources",
                    );
                }
                None if option.starts_with("-arch") || option.starts_with("--gpu-architecture") => {
                    return refuse(
                        "kernels are compiled for the card that they run on: leave this out",
                    );
                }
                // The name may follow after a space.
                None => match self.options.last_mut() {
                    Some(last) if last == "-D" => *last += option,
                    _ => self.options.push(option.into()),
                },
            }
        }
        Ok(())
    }
}

/// A string, or what `concat!` and `env!` make of strings and cargo's folders.
fn path(input: ParseStream) -> syn::Result<LitStr> {
    const FORM: &str = "expected a path, as in \"a.cl\" or `concat!(env!(\"OUT_DIR\"), \"/a.cl\")`";
    if input.peek(LitStr) {
        return input.parse();
    }
    let call: Macro = input.parse().map_err(|error| Error::new(error.span(), FORM))?;
    let parts = call.parse_body_with(|body: ParseStream| body.parse_terminated(path, Token![,]))?;
    let parts = Vec::from_iter(parts.iter().map(LitStr::value));
    let name = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
    let text = match (&*name, parts.first().map(String::as_str)) {
        ("concat", _) => Ok(parts.concat()),
        // cargo would not build the crate again when another variable changes.
        ("env", Some(folder @ ("OUT_DIR" | "CARGO_MANIFEST_DIR"))) => std::env::var(folder)
            .map_err(|_| format!("`{folder}` is not set: does the crate have a `build.rs`?")),
        _ => Err(FORM.into()),
    };
    let span = call.bang_token.span;
    text.map(|it| LitStr::new(&it, span)).map_err(|message| Error::new_spanned(call, message))
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut arguments = Self::default();
        while !input.is_empty() {
            arguments.parse_one(input)?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if arguments.parts.is_empty() {
            return Err(input.error("name the source: `#[hetero::kernels(\"file.cl\")]`"));
        }
        arguments.language = arguments.stated.map_or_else(|| arguments.language_of_files(), Ok)?;
        if let (Language::OpenCl, Some(it)) = (arguments.language, arguments.instances.first()) {
            return Err(Error::new(it.name.span(), "OpenCL C has no templates"));
        }
        Ok(arguments)
    }
}

/// `name = "template<arguments>"`.
pub struct Instance {
    pub name: Ident,
    pub template: LitStr,
}

impl Parse for Instance {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (name, _, template): (_, Token![=], LitStr) =
            (Ident::parse_any(input)?, input.parse()?, input.parse()?);
        let text = template.value();
        let is_more = |c: char| c.is_control() || ";{}#\\\"".contains(c);
        if text.contains(is_more) || text.contains("//") || text.contains("/*") {
            return Err(Error::new(
                template.span(),
                "expected a kernel's name, such as \"sum<float, 256>\"",
            ));
        }
        Ok(Self { name, template })
    }
}

/// `NAME` or `NAME = literal`.
pub struct Define {
    pub name: String,
    /// As C text.
    pub value: String,
    whole_number: Option<usize>,
    /// Whether no value was given.
    is_bare: bool,
    is_default: bool,
}

impl Define {
    /// Its value, if Rust sees it too. Capitals cannot clash with the names that the bindings use.
    fn constant(&self) -> Option<usize> {
        let name = &self.name;
        self.whole_number
            .filter(|_| name.starts_with(char::is_uppercase) && *name == name.to_uppercase())
    }
}

impl Parse for Define {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = Ident::parse_any(input)?.unraw().to_string();
        if input.parse::<Option<Token![=]>>()?.is_none() {
            return Ok(Self {
                name,
                value: "1".into(),
                whole_number: Some(1),
                is_bare: true,
                is_default: false,
            });
        }
        let literal: Lit = input.parse()?;
        let refuse = |message| Err(Error::new(literal.span(), message));
        let (value, whole_number) = match &literal {
            Lit::Str(text) => {
                let text = text.value();
                if text.contains(['\n', '\r', '\0']) || text.trim_end().ends_with('\\') {
                    return refuse("a macro's value must be one line");
                }
                // C would read a leading zero as octal.
                let number = text.parse().ok().filter(|it: &usize| it.to_string() == text);
                (text, number)
            }
            Lit::Bool(flag) => (u8::from(flag.value).to_string(), Some(flag.value.into())),
            Lit::Int(number) => match (number.base10_digits(), number.suffix()) {
                (digits, "f32") => (format!("{digits}.0f"), None),
                (digits, "f64") => (format!("{digits}.0"), None),
                (digits, suffix) => {
                    let unsigned = if suffix.starts_with('u') { "u" } else { "" };
                    (format!("{digits}{unsigned}"), number.base10_parse().ok())
                }
            },
            Lit::Float(number) => {
                let single = if matches!(number.suffix(), "f32" | "f") { "f" } else { "" };
                (format!("{}{single}", number.base10_digits()), None)
            }
            _ => return refuse("expected a number, a `bool`, or C text in a string"),
        };
        Ok(Self { name, value, whole_number, is_bare: false, is_default: false })
    }
}
