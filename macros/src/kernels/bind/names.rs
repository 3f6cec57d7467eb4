//! Scalars, vectors and identifiers, in both languages.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

pub const LANES: [usize; 5] = [2, 3, 4, 8, 16];

#[derive(Clone, Copy)]
pub struct Scalar {
    pub c: &'static str,
    rust: &'static str,
    /// How clang prints it.
    canonical: &'static str,
}

const fn scalar(c: &'static str, rust: &'static str, canonical: &'static str) -> Scalar {
    Scalar { c, rust, canonical }
}

/// The first row for a name is the one that counts.
const SCALARS: [Scalar; 17] = [
    scalar("char", "i8", "char"),
    scalar("uchar", "u8", "unsigned char"),
    scalar("short", "i16", "short"),
    scalar("ushort", "u16", "unsigned short"),
    scalar("int", "i32", "int"),
    scalar("uint", "u32", "unsigned int"),
    scalar("long", "i64", "long"),
    scalar("ulong", "u64", "unsigned long"),
    scalar("half", "Half", "half"),
    scalar("float", "f32", "float"),
    scalar("double", "f64", "double"),
    scalar("signed char", "i8", "signed char"),
    scalar("reserve_id_t", "u64", "reserve_id_t"),
    // A struct that is passed by value cannot hold an OpenCL `bool`.
    scalar("uchar", "bool", ""),
    scalar("uint", "char", ""),
    scalar("long", "isize", ""),
    scalar("ulong", "usize", ""),
];

impl Scalar {
    pub fn from_clang(name: &str) -> Option<Self> {
        if matches!(name, "bool" | "_Bool") {
            return Some(scalar("bool", "bool", "bool"));
        }
        SCALARS.into_iter().find(|scalar| scalar.canonical == name)
    }

    pub fn from_rust(name: &str) -> Option<Self> {
        SCALARS.into_iter().find(|scalar| scalar.rust == name)
    }

    pub fn rust_type(self) -> TokenStream {
        let name = format_ident!("{}", self.rust);
        if self.rust == "Half" {
            quote!(::hetero::vector::#name)
        } else {
            quote!(::core::primitive::#name)
        }
    }

    /// The C name and the Rust type of a vector of these.
    pub fn vector(self, lanes: usize) -> Option<(String, TokenStream)> {
        let is_known = LANES.contains(&lanes) && SCALARS[..11].iter().any(|it| it.c == self.c);
        is_known.then(|| {
            let name = format_ident!("{}{}{lanes}", self.c[..1].to_uppercase(), &self.c[1..]);
            (format!("{}{lanes}", self.c), quote!(::hetero::vector::#name))
        })
    }
}

/// The vector that Rust calls `name`, such as `Float4`.
pub fn vector_from_rust(name: &str) -> Option<(String, TokenStream)> {
    let (stem, lanes) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let scalar = SCALARS.into_iter().find(|it| it.c == stem.to_lowercase() && stem != it.c)?;
    scalar.vector(lanes.parse().ok()?)
}

/// A Rust identifier for a C one, different from those that are `taken`.
pub fn rust_ident(name: &str, taken: impl Fn(&str) -> bool) -> Ident {
    // These cannot be raw identifiers, or would be patterns where a parameter is named.
    const UNUSABLE: [&str; 10] =
        ["", "_", "self", "Self", "super", "crate", "None", "Some", "Ok", "Err"];
    let mut name: String =
        name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    while UNUSABLE.contains(&name.as_str()) || taken(&name) {
        name.push('_');
    }
    match syn::parse_str::<Ident>(&name) {
        Ok(_) if name != "gen" => Ident::new(&name, Span::call_site()),
        _ => Ident::new_raw(&name, Span::call_site()),
    }
}

/// An OpenCL C identifier for a Rust one.
pub fn c_name(name: &str) -> String {
    const RESERVED: &str = "auto bool case char const constant default do double enum extern float generic \
        global goto half inline int kernel local long pipe private read_only read_write register restrict \
        return short signed sizeof static struct switch typedef union unsigned void volatile write_only";
    match name.strip_prefix("r#").unwrap_or(name) {
        index if index.starts_with(|c: char| c.is_ascii_digit()) => format!("_{index}"),
        word if RESERVED.split(' ').any(|reserved| reserved == word) => format!("{word}_"),
        name => name.to_owned(),
    }
}
