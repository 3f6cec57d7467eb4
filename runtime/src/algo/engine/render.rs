//! The text of a generated program.

use std::fmt::Write;

use super::tuning::Shape;
use super::types::Types;
use crate::Device;
use crate::device::kernel::Recipe;
use crate::error::{Result, ensure};
use crate::ops::source::{Hole, Parameter, Template};

const PRELUDE: [&str; 2] =
    [include_str!("../kernels/kernel.cl"), include_str!("../kernels/scalars.cl")];

pub(super) fn program(
    device: &Device,
    recipe: &Recipe,
    shape: Shape,
    kernels: &str,
) -> Result<String> {
    let mut types = Types::default();
    let mut text = parameters(&recipe.outline.parameters, &mut types);
    for (name, hole) in &recipe.defines {
        let _ = writeln!(text, "#define {name} {}", fill(*hole, &mut types)?);
    }
    for (index, function) in recipe.outline.functions.iter().enumerate() {
        let _ = writeln!(text, "FUNCTION {}", instantiate(function, index, &mut types)?);
    }
    ensure!(
        device.info().double || !types.has_double(),
        Unavailable,
        "{device} has no `f64`\nhelp: use `f32`, or choose another device with HETERO_DEVICE"
    );
    let shape = format!("#define CPU_SHAPE {}\n", u8::from(shape == Shape::Cpu));
    let own = in_ascii(&(types.declarations + &text));
    Ok([&shape, PRELUDE[0], PRELUDE[1], &own, kernels].concat())
}

/// Rust's field names may hold letters that C's may not.
fn in_ascii(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_ascii() { c.into() } else { format!("_u{:x}_", u32::from(c)) })
        .collect()
}

/// The macros through which kernels take the parameters, and hand them to every function.
fn parameters(parameters: &[Parameter], types: &mut Types) -> String {
    let [mut taken, mut entry, mut context, mut pass, mut names] = [const { String::new() }; 5];
    for (index, parameter) in parameters.iter().enumerate() {
        let name = format!("parameter{index}");
        let (Parameter::Value(layout, at)
        | Parameter::Spilled(layout, at)
        | Parameter::Buffer(layout, at)) = *parameter;
        let ty = types.name(layout);
        let declaration = match parameter {
            Parameter::Value(..) => {
                let _ = write!(taken, ", {ty} {name}");
                format!("{ty} {name}")
            }
            Parameter::Buffer(..) => {
                let _ = write!(taken, ", global {ty} *{name}, u64 start{index}");
                let _ = write!(entry, "{name} += start{index}; ");
                format!("global {ty} *{name}")
            }
            Parameter::Spilled(..) => {
                let _ = writeln!(names, "#define {name} (*(global const {ty} *)(spilled + {at}))");
                continue;
            }
        };
        let _ = write!(context, ", {declaration}");
        let _ = write!(pass, ", {name}");
    }
    format!(
        "{names}#define OWN_PARAMETERS {taken}\n#define OWN_ENTRY {entry}\n\
         #define OWN_CONTEXT {context}\n#define OWN_PASS {pass}\n"
    )
}

fn instantiate(function: &Template, index: usize, types: &mut Types) -> Result<String> {
    let text = function.text.replace("$NAME", &fill(Hole::Function(index), types)?);
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let hole: usize = piece[..piece.len() - rest.len()].parse().expect("a `$` starts a hole");
        filled += &fill(function.holes[hole], types)?;
        filled += rest;
    }
    Ok(filled)
}

fn fill(hole: Hole, types: &mut Types) -> Result<String> {
    Ok(match hole {
        Hole::Type(layout) => types.name(layout),
        Hole::Constant(layout, bits) => format!("from_bits_{}({bits:#x}UL)", types.name(layout)),
        Hole::Number(number) => number.to_string(),
        Hole::Function(index) => format!("function{index}"),
        Hole::Parameter(index) => format!("parameter{index}"),
        Hole::Stop(stop) => if stop { "STOP_AT_FAULT" } else { "" }.to_owned(),
        Hole::Combine(layout, name) => {
            let statements = types.each_scalar(layout, &|ty, path| {
                format!("a{path} = {name}_{ty}(fault, a{path}, b{path});\n")
            });
            ensure!(
                !statements.contains("128("),
                Unavailable,
                "devices do no arithmetic on 128-bit integers"
            );
            statements
        }
    })
}
