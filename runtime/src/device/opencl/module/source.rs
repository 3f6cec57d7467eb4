//! Building the source that `#[kernels]` embedded, in the form that suits a device.

use crate::device::opencl::{Binary, quirks};
use crate::error::{Error, ErrorKind, Result, error};
use crate::{BuildOptions, Device};

/// The features of a device that needs no emulated atomics.
const C11_ATOMICS: [&str; 2] =
    ["__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device"];

/// A program, as the macro left it.
#[derive(Debug)]
pub struct Source {
    /// The module's name.
    pub name: &'static str,
    /// For the driver's compiler, without `-cl-std`.
    pub options: &'static str,
    /// What `load_with` must keep to.
    pub macros: crate::device::kernel::MacroRules,
    /// The name of each kernel, and those of its parameters.
    pub kernels: &'static [(&'static str, &'static [&'static str])],
    /// As its author wrote it.
    pub original: Text,
    /// For devices without OpenCL 2.0's features. Empty if it is OpenCL C 1.2 already.
    pub lowered: &'static [Lowered],
    /// The kernel that sets the variables of a lowered form, if any has an initial value.
    pub initializer: &'static str,
    /// Whether a kernel takes a pipe, so that the form must match the device's pipes.
    pub has_pipes: bool,
    /// Whether there are program-scope variables.
    pub has_variables: bool,
}

/// One form of a program.
#[derive(Debug)]
pub struct Text {
    /// All files, with their includes.
    pub code: &'static str,
    /// What follows once no macro is left.
    pub generated: &'static str,
    /// In the order of [`Source::kernels`].
    pub kernels: &'static [KernelSource],
}

/// Code to append for one kernel.
#[derive(Debug)]
pub struct KernelSource {
    /// Declarations that compile only if the device sees the parameters and layouts that clang did.
    pub check: &'static str,
    /// A kernel that takes the byte offset of each buffer as well, cut where its attributes go.
    /// Sub-buffers would not do, as they must start at a multiple of 128 bytes or more.
    pub wrapper: [&'static str; 2],
    /// No source can spell it.
    pub wrapper_name: &'static str,
}

/// A program without OpenCL 2.0's features. Its kernels take two more arguments: a buffer of
/// program-scope variables, and a word of local memory.
#[derive(Debug)]
pub struct Lowered {
    /// The extensions that it takes a device to lack.
    pub without: &'static [&'static str],
    /// Its text and the bytes of its variables, or else why there is none, with the line.
    pub outcome: Result<(Text, usize), &'static str>,
}

/// The form that a device gets.
#[derive(Clone, Debug)]
pub(super) struct Form {
    source: &'static Source,
    pub text: &'static Text,
    standard: &'static str,
    options: BuildOptions,
    /// Set if it is the lowered one.
    pub variables: Option<usize>,
}

impl Source {
    /// Builds the best form that `device` takes.
    pub(super) fn build(
        &'static self,
        device: &Device,
        options: &BuildOptions,
    ) -> Result<(Form, Binary)> {
        let features = &device.opencl()?.features;
        let standard = features.standard;
        let original = || Form {
            source: self,
            text: &self.original,
            standard,
            options: options.clone(),
            variables: None,
        };
        let build = |form: Form| form.build_checked(device).map(|binary| (form, binary));
        let has = |name: &&str| features.extensions.iter().any(|it| it == name);
        let fitting = self.lowered.iter().filter(|it| !it.without.iter().any(has));
        let needs_only_atomics = !self.has_pipes && !self.has_variables;
        let lowered = match fitting.max_by_key(|it| it.without.len()).map(|it| &it.outcome) {
            None => return build(Form { standard: "CL1.2", ..original() }),
            _ if device.info().native_pipes => return build(original()),
            _ if needs_only_atomics
                && C11_ATOMICS.iter().all(has)
                && let Ok(built) = build(original()) =>
            {
                return Ok(built);
            }
            Some(Ok((text, bytes))) => build(Form { text, variables: Some(*bytes), ..original() }),
            Some(Err(reason)) => Err(error!(
                Unavailable,
                "{device} lacks OpenCL 2.0 features, and these cannot be emulated:\n{reason}"
            )),
        };
        match lowered {
            // The device may have features that the lowering lacks, such as more atomics.
            Err(error) if !self.has_pipes => build(original()).or(Err(error)),
            built => built,
        }
    }
}

impl Form {
    /// Whether the driver keeps variables in the program, so that all kernels are built together.
    pub fn is_whole(&self) -> bool {
        self.source.has_variables && self.variables.is_none()
    }

    fn build_checked(&self, device: &Device) -> Result<Binary> {
        let all = 0..self.text.kernels.len();
        let build = |kernels: Vec<usize>| match self.build_with(device, kernels.clone(), None)? {
            plain if self.is_whole() => self.build_with(device, kernels, Some(&plain)),
            plain => Ok(plain),
        };
        match build(all.clone().collect()) {
            Err(error) if error.kind() == ErrorKind::Build => {}
            built => return built,
        }
        // Either the source itself is refused, or an `#if` gave the device another program.
        let alone = self.build_with(device, [], None).map_err(|error| explain(device, error))?;
        let mut present = Vec::new();
        for index in all {
            present.extend(alone.entry(self.source.kernels[index].0)?.map(|_| index));
        }
        build(present).map_err(|log| {
            error!(
                Mismatch,
                "the compiler of {device} sees other parameters or layouts than clang did, so the bindings do not fit\n\
                 help: choose types with `define(...)`, not with an `#if` on what the device has\n{log}"
            )
        })
    }

    /// Builds the code with the checks of some kernels, and with their wrappers if there is a
    /// `plain` build to take their attributes from, which `#if`s may have chosen.
    pub fn build_with(
        &self,
        device: &Device,
        kernels: impl IntoIterator<Item = usize>,
        plain: Option<&Binary>,
    ) -> Result<Binary> {
        let (features, mut appendix) = (&device.opencl()?.features, String::new());
        let native_pipes = self.source.has_pipes && self.variables.is_none();
        let mut code = quirks::before_source(features, native_pipes).to_owned();
        for index in kernels {
            let (name, kernel) = (self.source.kernels[index].0, &self.text.kernels[index]);
            appendix += kernel.check;
            if let Some(plain) = plain.filter(|_| kernel.wrapper != ["", ""])
                && let Some(wrapped) = plain.entry(name)?
            {
                // A whole program keeps its names, since the kernels are launched by those too.
                if wrapped.limits(device.opencl()?)?.local_memory > 0 && !self.is_whole() {
                    code += &quirks::before_wrapping(features, name, kernel.wrapper_name);
                }
                appendix += &kernel.wrapper.join(&wrapped.attributes(device.opencl()?)?);
            }
        }
        code += &self.options.apply(self.text.code);
        code.extend(self.options.names().map(|name| format!("\n#undef {name}")));
        let code =
            format!("{code}\n{}\n#line 1 \"hetero's checks\"\n{appendix}", self.text.generated);
        let own = Vec::from_iter(self.options.options()).join(" ");
        let options = format!("-cl-std={} {} {own}", self.standard, self.source.options);
        Binary::build(device.opencl()?, &code, &options)
    }
}

fn explain(device: &Device, error: Error) -> Error {
    let log = error.to_string();
    if !device.info().double && (log.contains("double") || log.contains("fp64")) {
        error!(Unavailable, "the program uses `double`, which {device} does not have")
    } else {
        error.context(format_args!("the compiler of {device} refused it"))
    }
}
