//! The OpenCL C that is appended to a program, and that no macro of the program reaches.

use super::lower::{HIDDEN_ARGUMENTS, HIDDEN_PARAMETERS, InitialValue};
use crate::kernels::bind::signature::{Access, Kernel, ParameterKind};
use crate::kernels::bind::types::BoundType;

/// Moves a pointer by bytes. For some drivers, the runtime has defined another way.
pub const MOVE_POINTER: &str = "#ifndef hetero_move\n\
    #define hetero_move(space, pointer, bytes) ((space char *)(pointer) + (bytes))\n#endif\n";

/// Declares the kernel again with the types that clang saw, which is an error if the device's
/// compiler saw others.
pub fn check(kernel: &Kernel, lowered: bool) -> String {
    let mut parameters: Vec<_> =
        kernel.parameters.iter().map(|it| declare(&it.kind, "", lowered)).collect();
    parameters.extend(lowered.then(|| HIDDEN_PARAMETERS.to_owned()));
    let list = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    format!("{}kernel void {}({list});\n", kernel.layout_checks, kernel.name)
}

/// A kernel that moves each buffer's pointer by an offset in bytes, and calls this one. Empty if
/// there is no buffer. It comes in two halves, between which the runtime puts attributes.
pub fn wrapper(kernel: &Kernel, wrapper_name: &str, lowered: bool) -> [String; 2] {
    let (mut parameters, mut arguments, mut buffers) = (Vec::new(), Vec::new(), 0);
    for (index, kind) in kernel.parameters.iter().map(|it| &it.kind).enumerate() {
        let name = format!("hetero_{index}");
        parameters.push(declare(kind, &name, lowered));
        arguments.push(match kind {
            ParameterKind::Pointer { access: Access::Read | Access::Write, qualifiers, .. } => {
                let (pointer, offset) = (declare(kind, "", lowered), buffers);
                buffers += 1;
                format!(
                    "({pointer})hetero_move({qualifiers}, {name}, hetero_offsets.bytes[{offset}])"
                )
            }
            _ => name,
        });
    }
    if buffers == 0 {
        return Default::default();
    }
    if lowered {
        parameters.push(HIDDEN_PARAMETERS.into());
        arguments.push(HIDDEN_ARGUMENTS.into());
    }
    let (name, parameters, arguments) = (&kernel.name, parameters.join(", "), arguments.join(", "));
    // One argument holds all offsets, since drivers take time for each.
    let offsets = format!("struct hetero_offsets_{name}");
    [
        format!("{offsets} {{ ulong bytes[{buffers}]; }};\n"),
        format!(
            "kernel void {wrapper_name}({parameters}, {offsets} hetero_offsets) {{ {name}({arguments}); }}\n"
        ),
    ]
}

/// A kernel that gives the variables of a lowered program their initial values, if any has one.
pub fn initializer(name: &str, values: &[InitialValue]) -> String {
    if values.is_empty() {
        return String::new();
    }
    let copies = values.iter().map(|InitialValue { constant, offset, size }| {
        format!("for (ulong i = 0; i < {size}; i++) to[{offset} + i] = ((constant char *)&{constant})[i];\n")
    });
    format!("kernel void {name}(global char *to) {{\n{}}}\n", String::from_iter(copies))
}

fn declare(kind: &ParameterKind, name: &str, lowered: bool) -> String {
    let c = |bound: &BoundType| bound.c.clone().unwrap_or_default();
    match kind {
        ParameterKind::Value(bound) => format!("{} {name}", c(bound)),
        ParameterKind::Pointer { qualifiers, element: None, .. } => {
            format!("{qualifiers} void *{name}")
        }
        ParameterKind::Pointer { qualifiers, element: Some(it), .. } => {
            format!("{qualifiers} {} (*{name}){}", c(it), it.lengths)
        }
        ParameterKind::Image { c, .. } => format!("{c} {name}"),
        ParameterKind::Sampler => format!("sampler_t {name}"),
        ParameterKind::Pipe { packet, .. } if lowered => format!("global {} *{name}", c(packet)),
        ParameterKind::Pipe { packet, writes } => {
            format!("{}_only pipe {} {name}", if *writes { "write" } else { "read" }, c(packet))
        }
    }
}
