//! The OpenCL C that is appended to a program for each of its kernels.

use super::lower::{HIDDEN_ARGUMENTS, HIDDEN_PARAMETERS};
use crate::kernels::bind::signature::{Kernel, Kind, Space};
use crate::kernels::bind::types::Bound;

/// Declares the kernel again with the types that clang saw, which is an error if the device's
/// compiler saw others.
pub fn check(kernel: &Kernel, lowered: bool) -> String {
    let mut parameters: Vec<_> =
        kernel.parameters.iter().map(|it| declare(&it.kind, "", lowered)).collect();
    parameters.extend(lowered.then(|| HIDDEN_PARAMETERS.to_owned()));
    let list = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    format!("{}kernel void {}({list});\n", kernel.layout_checks, kernel.name)
}

/// A kernel that moves each buffer's pointer by an offset in bytes, and calls this one.
pub fn with_offsets(kernel: &Kernel, lowered: bool) -> String {
    let (mut parameters, mut arguments, mut buffers) = (Vec::new(), Vec::new(), 0);
    for (index, kind) in kernel.parameters.iter().map(|it| &it.kind).enumerate() {
        let name = format!("hetero_{index}");
        parameters.push(declare(kind, &name, lowered));
        arguments.push(match kind {
            Kind::Pointer { space: Space::Read | Space::Write, qualifiers, .. } => {
                let (pointer, offset) = (declare(kind, "", lowered), buffers);
                buffers += 1;
                format!("({pointer})(({qualifiers} char *){name} + hetero_offsets.bytes[{offset}])")
            }
            _ => name,
        });
    }
    if buffers == 0 {
        return String::new();
    }
    if lowered {
        parameters.push(HIDDEN_PARAMETERS.into());
        arguments.push(HIDDEN_ARGUMENTS.into());
    }
    let (name, parameters, arguments) = (&kernel.name, parameters.join(", "), arguments.join(", "));
    // One argument holds all offsets, since drivers take time for each.
    let offsets = format!("struct hetero_offsets_{name}");
    format!(
        "{offsets} {{ ulong bytes[{buffers}]; }};\n\
         kernel void hetero_offset_{name}({parameters}, {offsets} hetero_offsets) {{ {name}({arguments}); }}\n"
    )
}

fn declare(kind: &Kind, name: &str, lowered: bool) -> String {
    let c = |bound: &Bound| bound.c.clone().unwrap_or_default();
    match kind {
        Kind::Value(bound) => format!("{} {name}", c(bound)),
        Kind::Pointer { qualifiers, element: None, .. } => format!("{qualifiers} void *{name}"),
        Kind::Pointer { qualifiers, element: Some(it), .. } => {
            format!("{qualifiers} {} (*{name}){}", c(it), it.lengths)
        }
        Kind::Image { c, .. } => format!("{c} {name}"),
        Kind::Sampler => format!("sampler_t {name}"),
        Kind::Pipe { packet, .. } if lowered => format!("global {} *{name}", c(packet)),
        Kind::Pipe { packet, writes } => {
            format!("{}_only pipe {} {name}", if *writes { "write" } else { "read" }, c(packet))
        }
    }
}
