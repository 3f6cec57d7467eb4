//! What stands in the attribute's parentheses.

use std::collections::BTreeMap;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, Lit, LitStr, Token, bracketed, parenthesized, token};

const EXPECTED: &str = "expected a file name, `source = \"...\"`, `include = [...]`, \
    `define(...)`, `options = \"...\"` or `skip(...)`";

#[derive(Default)]
pub struct Arguments {
    pub parts: Vec<Part>,
    pub include: Vec<LitStr>,
    /// `#define` lines, which go in front of the source, where no quoting can change them.
    pub defines: String,
    /// The defines that Rust sees too.
    pub constants: BTreeMap<String, usize>,
    /// For the device's compiler, without `-cl-std`.
    pub options: Vec<String>,
    pub standard: Option<String>,
    pub skip: Vec<Ident>,
}

pub enum Part {
    File(LitStr),
    Inline(LitStr),
}

impl Arguments {
    /// Where errors in the OpenCL source are shown.
    pub fn span(&self) -> Span {
        match self.parts.first() {
            Some(Part::File(literal) | Part::Inline(literal)) => literal.span(),
            None => Span::call_site(),
        }
    }

    fn parse_one(&mut self, input: ParseStream) -> syn::Result<()> {
        if input.peek(LitStr) {
            self.parts.push(Part::File(input.parse()?));
            return Ok(());
        }
        let key: Ident = input.parse().map_err(|error| Error::new(error.span(), EXPECTED))?;
        let text = || input.parse::<Token![=]>().and_then(|_| input.parse::<LitStr>());
        let list;
        match key.to_string().as_str() {
            "source" => self.parts.push(Part::Inline(text()?)),
            "options" => self.add_options(&text()?)?,
            "include" if input.peek2(token::Bracket) => {
                input.parse::<Token![=]>()?;
                bracketed!(list in input);
                self.include.extend(Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?);
            }
            "include" => self.include.push(text()?),
            "define" => {
                parenthesized!(list in input);
                for (name, value) in list.parse_terminated(define, Token![,])? {
                    self.defines += &format!("#define {name} {value}\n");
                    // Capitals cannot clash with the names that the bindings use.
                    let is_constant =
                        name.starts_with(char::is_uppercase) && name == name.to_uppercase();
                    // C would read a leading zero as octal.
                    let number = value.parse::<usize>().ok().filter(|it| it.to_string() == value);
                    self.constants.extend(number.filter(|_| is_constant).map(|it| (name, it)));
                }
            }
            "skip" => {
                parenthesized!(list in input);
                self.skip.extend(list.parse_terminated(Ident::parse_any, Token![,])?);
            }
            _ => return Err(Error::new(key.span(), EXPECTED)),
        }
        Ok(())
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
            return Err(input.error("name the OpenCL source: `#[hetero::kernels(\"file.cl\")]`"));
        }
        Ok(arguments)
    }
}

/// `NAME` or `NAME = literal`, as a name and C text.
fn define(input: ParseStream) -> syn::Result<(String, String)> {
    let name = Ident::parse_any(input)?.unraw().to_string();
    if input.parse::<Option<Token![=]>>()?.is_none() {
        return Ok((name, "1".into()));
    }
    let literal: Lit = input.parse()?;
    let value = match &literal {
        Lit::Str(text) => text.value(),
        Lit::Bool(flag) => u8::from(flag.value).to_string(),
        Lit::Int(number) if number.suffix().starts_with('u') => {
            format!("{}u", number.base10_digits())
        }
        Lit::Int(number) if number.suffix() == "f32" => format!("{}.0f", number.base10_digits()),
        Lit::Int(number) if number.suffix() == "f64" => format!("{}.0", number.base10_digits()),
        Lit::Int(number) => number.base10_digits().into(),
        Lit::Float(number) if matches!(number.suffix(), "f32" | "f") => {
            format!("{}f", number.base10_digits())
        }
        Lit::Float(number) => number.base10_digits().into(),
        _ => {
            return Err(Error::new(
                literal.span(),
                "expected a number, a `bool`, or C text in a string",
            ));
        }
    };
    if value.contains(['\n', '\r', '\0']) || value.trim_end().ends_with('\\') {
        return Err(Error::new(literal.span(), "a macro's value must be one line"));
    }
    Ok((name, value))
}
