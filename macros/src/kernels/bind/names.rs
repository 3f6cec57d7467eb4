//! Scalars, vectors and identifiers, in both languages.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use crate::kernels::arguments::Language;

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
        let name = name.replace("long long", "long");
        SCALARS.into_iter().find(|scalar| scalar.canonical == name)
    }

    pub fn from_rust(name: &str) -> Option<Self> {
        SCALARS.into_iter().find(|scalar| scalar.rust == name)
    }

    /// Its name in a language.
    pub fn name(self, language: Language) -> &'static str {
        match (language, self.rust) {
            (Language::OpenCl, _) => self.c,
            (Language::Cuda, "bool") => "bool",
            (Language::Cuda, "Half") => "__half",
            // A plain `char` is unsigned where the host's is.
            (Language::Cuda, "i8") => "signed char",
            (Language::Cuda, "usize") => "size_t",
            // These are the 64-bit types that atomics take.
            (Language::Cuda, "i64" | "isize") => "long long",
            (Language::Cuda, "u64") => "unsigned long long",
            (Language::Cuda, "char") => "unsigned int",
            (Language::Cuda, _) => self.canonical,
        }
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
        let c = self.c.trim_start_matches("signed ");
        let is_known = LANES.contains(&lanes) && SCALARS[..11].iter().any(|it| it.c == c);
        is_known.then(|| {
            let name = format_ident!("{}{}{lanes}", c[..1].to_uppercase(), &c[1..]);
            (format!("{c}{lanes}"), quote!(::hetero::vector::#name))
        })
    }
}

/// The vector that Rust calls `name`, such as `Float4`: its C type, its array length and itself.
pub fn vector_from_rust(language: Language, name: &str) -> Option<(String, String, TokenStream)> {
    let (stem, lanes) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let scalar = SCALARS.into_iter().find(|it| it.c == stem.to_lowercase() && stem != it.c)?;
    let lanes = lanes.parse().ok()?;
    let (c, rust) = scalar.vector(lanes)?;
    // CUDA's vectors have at most four lanes and 16 bytes of alignment, and its `float3` is short.
    let (element, room) = (scalar.name(language), usize::next_power_of_two(lanes));
    let aligned = format!("__align__({room} * sizeof({element}))");
    Some(match (language, scalar.c, room) {
        (Language::OpenCl, ..) => (c, String::new(), rust),
        (_, "half", 2) => ("__half2".into(), String::new(), rust),
        (_, "half", _) | (_, _, 8..) => (format!("{aligned} {element}"), format!("[{room}]"), rust),
        (_, stem, _) => (format!("{aligned} {stem}{room}"), String::new(), rust),
    })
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

/// A language's identifier for a Rust one.
pub fn c_name(language: Language, name: &str) -> String {
    const OF_BOTH: &str = "auto bool case char const default do double enum extern float goto inline int \
        long private register return short signed sizeof static struct switch typedef union unsigned void volatile";
    let own = match language {
        Language::OpenCl => {
            "constant generic global half kernel local pipe read_only read_write restrict write_only"
        }
        Language::Cuda => {
            "and asm catch class delete explicit export friend mutable namespace new not operator or \
            protected public template this throw try typename using virtual xor"
        }
    };
    match name.strip_prefix("r#").unwrap_or(name) {
        index if index.starts_with(|c: char| c.is_ascii_digit()) => format!("_{index}"),
        word if OF_BOTH.split(' ').chain(own.split(' ')).any(|reserved| reserved == word) => {
            format!("{word}_")
        }
        name => name.to_owned(),
    }
}
