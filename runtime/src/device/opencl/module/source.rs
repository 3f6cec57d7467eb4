//! Building the source that `#[kernels]` embedded, in the form that suits a device.

use crate::Device;
use crate::device::opencl::{Binary, quirks};
use crate::error::{Error, ErrorKind, Result, error};

/// A program, as the macro left it.
#[derive(Debug)]
pub struct Source {
    /// The module's name.
    pub name: &'static str,
    /// For the driver's compiler, without `-cl-std`.
    pub options: &'static str,
    /// The name of each kernel, and those of its parameters.
    pub kernels: &'static [(&'static str, &'static [&'static str])],
    /// As its author wrote it.
    pub original: Text,
    /// For devices without OpenCL 2.0's features. Empty if it is OpenCL C 1.2 already.
    pub lowered: &'static [Lowered],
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
    /// In the order of [`Source::kernels`].
    pub kernels: &'static [KernelSource],
}

/// Code to append for one kernel.
#[derive(Debug)]
pub struct KernelSource {
    /// Declarations that compile only if the device sees the parameters and layouts that clang did.
    pub check: &'static str,
    /// A kernel `hetero_offset_NAME`, which takes the byte offset of each buffer as well.
    /// Sub-buffers would not do, as they must start at a multiple of 128 bytes or more.
    pub with_offsets: &'static str,
}

/// A program without OpenCL 2.0's features. Its kernels take two more arguments: a buffer of
/// program-scope variables that `hetero_initialize` sets, and a word of local memory.
#[derive(Debug)]
pub struct Lowered {
    /// The extensions that it takes a device to lack.
    pub without: &'static [&'static str],
    /// Its text and the bytes of its variables, or else why there is none, with the line.
    pub outcome: Result<(Text, usize), &'static str>,
}

/// The form that a device gets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    source: &'static Source,
    text: &'static Text,
    standard: &'static str,
    /// Set if it is the lowered one.
    pub variables: Option<usize>,
}

impl Source {
    /// Builds the best form that `device` takes.
    pub(super) fn build(&'static self, device: &Device) -> Result<(Form, Binary)> {
        let standard = device.queue().features.standard;
        let original = Form { source: self, text: &self.original, standard, variables: None };
        let build = |form: Form| Ok((form, form.build_checked(device)?));
        let has = |name: &&str| device.queue().features.extensions.iter().any(|it| it == name);
        let fitting = self.lowered.iter().filter(|it| !it.without.iter().any(has));
        let lowered = match fitting.max_by_key(|it| it.without.len()).map(|it| &it.outcome) {
            None => return build(Form { standard: "CL1.2", ..original }),
            _ if device.info().native_pipes => return build(original),
            Some(Ok((text, bytes))) => build(Form { text, variables: Some(*bytes), ..original }),
            Some(Err(reason)) => Err(error!(
                Unavailable,
                "{device} lacks OpenCL 2.0 features, and these cannot be emulated:\n{reason}"
            )),
        };
        match lowered {
            // The device may have features that the lowering lacks, such as more atomics.
            Err(error) if !self.has_pipes => build(original).or(Err(error)),
            built => built,
        }
    }
}

impl Form {
    /// Whether the driver keeps variables in the program, so that all kernels are built together.
    pub fn is_whole(self) -> bool {
        self.source.has_variables && self.variables.is_none()
    }

    fn build_checked(self, device: &Device) -> Result<Binary> {
        let all = 0..self.text.kernels.len();
        match self.build_with(device, all.clone(), self.is_whole()) {
            Err(error) if error.kind() == ErrorKind::Build => {}
            built => return built,
        }
        // Either the source itself is refused, or an `#if` gave the device another program.
        let alone = self.build_with(device, [], false).map_err(|error| explain(device, error))?;
        let mut present = Vec::new();
        for index in all {
            present.extend(alone.entry(self.source.kernels[index].0)?.map(|_| index));
        }
        self.build_with(device, present, self.is_whole()).map_err(|log| {
            error!(
                Mismatch,
                "the compiler of {device} sees other parameters or layouts than clang did, so the bindings do not fit\n\
                 help: choose types with `define(...)`, not with an `#if` on what the device has\n{log}"
            )
        })
    }

    /// Builds the code with the checks of some kernels, and perhaps their forms with offsets.
    pub fn build_with(
        self,
        device: &Device,
        kernels: impl IntoIterator<Item = usize>,
        with_offsets: bool,
    ) -> Result<Binary> {
        let (mut code, mut appendix) = (String::new(), String::new());
        if self.source.has_pipes && self.variables.is_none() {
            code += quirks::before_pipes(&device.queue().features);
        }
        for index in kernels {
            let (name, kernel) = (self.source.kernels[index].0, &self.text.kernels[index]);
            appendix += kernel.check;
            if with_offsets && !kernel.with_offsets.is_empty() {
                code += &quirks::before_wrapping(&device.queue().features, name);
                appendix += kernel.with_offsets;
            }
        }
        let code = format!("{code}{}\n#line 1 \"hetero's checks\"\n{appendix}", self.text.code);
        let options = format!("-cl-std={} {}", self.standard, self.source.options);
        Binary::build(device.queue(), &code, &options)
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
