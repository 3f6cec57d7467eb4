//! The macros and compiler options that a program gets when it is loaded.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::datatype::Sealed;
use crate::error::{ErrorKind, Result, ensure};
use crate::{Backend, Error};

/// Where `#[kernels]` has left room for the macros, and how its own code after the source starts.
const BEFORE_SOURCE: &str = "\n#line 1 \"<values>\"\n";
const AFTER_SOURCE: &str = "\n#line 1 \"hetero's ";

/// The options that change only how the code computes. One that ends in `=` takes a value.
const OF_OPENCL: &str = "-w -Werror -g -cl-opt-disable -cl-mad-enable -cl-no-signed-zeros \
    -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -cl-denorms-are-zero \
    -cl-single-precision-constant -cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing \
    -cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-nv-verbose -cl-nv-maxrregcount= -cl-nv-opt-level=";
const OF_CUDA: &str = "--use_fast_math -use_fast_math --fmad= -fmad= --ftz= -ftz= --prec-div= -prec-div= \
    --prec-sqrt= -prec-sqrt= --maxrregcount= -maxrregcount= --extra-device-vectorization \
    --generate-line-info -lineinfo --device-debug -G";

/// What `load_with` builds a module with. Pairs of names and values convert to it.
///
/// ```
/// let options = hetero::BuildOptions::new()
///     .define("CELLS", 960)
///     .define("CUTOFF", 2.5_f32)
///     .option("-cl-mad-enable");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BuildOptions {
    /// As C text.
    macros: BTreeMap<String, String>,
    options: Vec<String>,
}

/// What a module's attribute says of its macros.
#[derive(Debug)]
pub struct MacroRules {
    /// Those that are Rust's constants too.
    pub constants: &'static [(&'static str, usize)],
    /// Those that have no value until they are set.
    pub required: &'static [&'static str],
}

/// What a macro can be set to: a number or a `bool`, and so never code.
#[diagnostic::on_unimplemented(
    message = "a macro is set to a number or a `bool`, and not to `{Self}`",
    note = "give C text in `define(...)`, when the crate compiles"
)]
pub trait MacroValue: Sealed {
    #[doc(hidden)]
    fn in_c(&self) -> String;
}

macro_rules! values {
    ($($($type:ty)* => |$value:ident| $text:expr;)*) => {$($(
        impl MacroValue for $type {
            fn in_c(&self) -> String {
                let $value = *self;
                $text
            }
        }
    )*)*};
}

values! {
    bool => |it| u8::from(it).to_string();
    u8 u16 u32 u64 usize i8 i16 i32 i64 isize => |it| integer(it as i128);
    f32 => |it| float(it.into(), format!("{it:?}"), "f");
    f64 => |it| float(it, format!("{it:?}"), "");
}

/// With no suffix where C needs none, so that it can be pasted into a name such as `float4`.
fn integer(value: i128) -> String {
    match i64::try_from(value) {
        Ok(0..) => value.to_string(),
        Ok(i64::MIN) => format!("({} - 1)", value + 1),
        Ok(_) => format!("({value})"),
        Err(_) => format!("{value}UL"),
    }
}

fn float(value: f64, digits: String, suffix: &str) -> String {
    match value {
        _ if value.is_nan() => format!("(0.0{suffix} / 0.0{suffix})"),
        _ if value.is_infinite() => format!("({:?}{suffix} / 0.0{suffix})", value.signum()),
        _ if value.is_sign_negative() => format!("({digits}{suffix})"),
        _ => digits + suffix,
    }
}

impl<N: AsRef<str>, V: MacroValue, I: IntoIterator<Item = (N, V)>> From<I> for BuildOptions {
    fn from(macros: I) -> Self {
        macros.into_iter().fold(Self::new(), |all, (name, value)| all.define(name, value))
    }
}

impl BuildOptions {
    /// No macros and no options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a macro, in place of any earlier value.
    #[must_use]
    pub fn define(mut self, name: impl AsRef<str>, value: impl MacroValue) -> Self {
        self.macros.insert(name.as_ref().into(), value.in_c());
        self
    }

    /// Adds one option on arithmetic, registers, warnings or debugging. Loading refuses all others.
    #[must_use]
    pub fn option(mut self, option: impl AsRef<str>) -> Self {
        self.options.push(option.as_ref().into());
        self
    }

    /// Checks all, and drops the macros that only repeat one of the module's constants.
    pub(in crate::device) fn checked(
        mut self,
        backend: Backend,
        rules: &MacroRules,
    ) -> Result<Self> {
        let is_word = |text: &str| text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        for name in self.macros.keys() {
            let is_name = is_word(name) && name.starts_with(|it: char| !it.is_ascii_digit());
            ensure!(
                is_name && name != "defined",
                InvalidInput,
                "{name:?} is not a name for a macro"
            );
            ensure!(
                !name.starts_with("hetero_"),
                InvalidInput,
                "`{name}` is reserved, as is every name that starts with `hetero_`"
            );
        }
        let missing = Vec::from_iter(
            rules.required.iter().copied().filter(|it| !self.macros.contains_key(*it)),
        );
        ensure!(
            missing.is_empty(),
            InvalidInput,
            "`load_with` must set `{}`",
            missing.join("`, `")
        );
        for (name, fixed) in rules.constants {
            let Some(value) = self.macros.remove(*name) else { continue };
            ensure!(
                value == fixed.to_string(),
                InvalidInput,
                "`{name}` cannot be {value}, since the module also gives it to Rust as {fixed}\n\
                 help: move it from `define(...)` to `defaults(...)`"
            );
        }
        let known = if backend == Backend::Cuda { OF_CUDA } else { OF_OPENCL };
        for option in &self.options {
            let (name, value) = option.split_at(option.find('=').map_or(option.len(), |at| at + 1));
            ensure!(
                is_word(value) && known.split(' ').any(|it| it == name),
                InvalidInput,
                "{option:?} cannot be set while the program runs\nhelp: {backend} takes one at a time of {known}"
            );
        }
        Ok(self)
    }

    pub(in crate::device) fn options(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(String::as_str)
    }

    pub(in crate::device) fn names(&self) -> impl Iterator<Item = &str> {
        self.macros.keys().map(String::as_str)
    }

    /// The `code` of a module with the macros. Each stands for another that holds its value, which
    /// shows at the end whether the source has replaced it.
    pub(in crate::device) fn apply(&self, code: &str) -> String {
        let (mut before, mut after) = (String::new(), String::new());
        for (name, value) in &self.macros {
            let holder = format!("hetero_value_of_{name}");
            let _ = write!(
                before,
                "\n#define {holder} {value}\n#undef {name}\n#define {name} {holder}\n"
            );
            let _ = write!(
                after,
                "\n#line 1 \"the source sets {name} itself, outside of an #ifndef\"\n\
                 #undef {holder}\n#define {holder} 0x7e7e7e7\n\
                 #ifdef {name}\n#if {name} != 0x7e7e7e7\n#error\n#endif\n#endif\n\
                 #undef {holder}\n#define {holder} {value}\n"
            );
        }
        let (start, end) =
            code.find(BEFORE_SOURCE).zip(code.rfind(AFTER_SOURCE)).expect("the macro's marks");
        [&code[..start], &before, &code[start..end], &after, &code[end..]].concat()
    }

    /// Names the macro that makes `build` fail, unless it fails without them too.
    pub(in crate::device) fn blame<T>(&self, build: impl Fn(&Self) -> Result<T>) -> Result<T> {
        let is_of_source = |it: &Error| matches!(it.kind(), ErrorKind::Build | ErrorKind::Mismatch);
        let mut error = match build(self) {
            Err(error) if is_of_source(&error) => error,
            built => return built,
        };
        // The first `failing` macros do not build, and fewer than `least` do.
        let (mut least, mut failing) = (0, self.macros.len());
        while least < failing {
            let count = (least + failing) / 2;
            let macros = self.macros.clone().into_iter().take(count).collect();
            match build(&Self { macros, options: self.options.clone() }) {
                Ok(_) => least = count + 1,
                Err(earlier) => (failing, error) = (count, earlier),
            }
        }
        Err(match self.macros.iter().take(failing).next_back() {
            Some((name, value)) => error.context(format_args!("with `{name}` set to {value}")),
            None => error,
        })
    }
}
