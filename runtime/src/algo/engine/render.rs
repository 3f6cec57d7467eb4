//! The text of a generated program.

use std::fmt::Write;

use super::demands::{check_nesting, check_stack};
use super::report::FIRST_SITE;
use super::tuning::Shape;
use super::types::Types;
use crate::device::kernel::Recipe;
use crate::error::{Result, ensure};
use crate::host::settings;
use crate::ops::source::{Callee, Hole, Parameter, Template};
use crate::{Datatype, Device};

const PRELUDE: [&str; 2] =
    [include_str!("../kernels/kernel.cl"), include_str!("../kernels/scalars.cl")];

pub(super) fn program(
    device: &Device,
    recipe: &Recipe,
    shape: Shape,
    kernels: &[&str],
) -> Result<String> {
    check_stack(&recipe.outline.functions)?;
    check_nesting(device, &recipe.outline.functions)?;
    let mut types = Types::default();
    let mut text = parameters(&recipe.outline.parameters, &mut types);
    for (name, hole) in &recipe.defines {
        text += &define(name, *hole, &mut types)?;
    }
    for (index, function) in recipe.outline.functions.iter().enumerate() {
        text += &instantiate(function, index, &mut types)?;
    }
    ensure!(
        device.info().double || !types.has_double(),
        Unavailable,
        "{device} has no `f64`\nhelp: use `f32`, or choose another device with HETERO_DEVICE"
    );
    let [is_cpu, has_packed] = [shape == Shape::Cpu, types.has_packed].map(u8::from);
    let flags = format!("#define CPU_SHAPE {is_cpu}\n#define HAS_PACKED {has_packed}\n");
    let own = in_ascii(&(types.declarations + &text));
    let program = [&[&flags, PRELUDE[0], PRELUDE[1], &own], kernels].concat().concat();
    if settings::choice("HETERO_PRINT_SOURCE", &[("0", false), ("1", true)])? == Some(true) {
        eprintln!("// A program of hetero's for {device}\n{program}");
    }
    Ok(program)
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
        | Parameter::Buffer(layout, at)
        | Parameter::Table(layout, at)) = *parameter;
        let ty = types.name(layout);
        let declaration = match parameter {
            Parameter::Value(..) => {
                let _ = write!(taken, ", {ty} {name}");
                format!("{ty} {name}")
            }
            Parameter::Buffer(..) | Parameter::Table(..) => {
                let is_table = matches!(parameter, Parameter::Table(..));
                let [constant, alone] = if is_table { ["const ", "RESTRICT "] } else { [""; 2] };
                let _ = write!(taken, ", GLOBAL {constant}{ty} *{alone}{name}, u64 start{index}");
                let _ = write!(entry, "{name} += start{index}; ");
                format!("GLOBAL {constant}{ty} *{name}")
            }
            Parameter::Spilled(..) => {
                let _ = writeln!(
                    names,
                    "#define {name} PLACE({ty}, (*(GLOBAL const {ty} *)hetero_move(GLOBAL, spilled, {at})))"
                );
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

/// The driver's preprocessor fills the holes.
fn instantiate(function: &Template, index: usize, types: &mut Types) -> Result<String> {
    let (mut before, mut after) = (define("NAME", Hole::Function(index), types)?, String::new());
    for (number, hole) in function.holes.iter().enumerate() {
        before += &define(&format!("_{number}"), *hole, types)?;
        let _ = writeln!(after, "#undef _{number}");
    }
    Ok(format!("{before}FUNCTION {}\n{after}#undef NAME\n", function.text))
}

fn define(name: &str, hole: Hole, types: &mut Types) -> Result<String> {
    let meaning = match hole {
        Hole::Type(layout) => types.name(layout),
        Hole::Constant(layout, bits) => format!("from_bits_{}({bits:#x}UL)", types.name(layout)),
        Hole::Number(number) => number.to_string(),
        Hole::Function(index) => format!("function{index}"),
        Hole::Parameter(index) => format!("parameter{index}"),
        Hole::Elements(index, layout) => {
            format!("parameter{index}.elements_{}", types.name(layout))
        }
        Hole::Stop(site) => format!("STOP_AT({})", site.map_or(1, |it| it + FIRST_SITE)),
        Hole::Text(text) => text.to_owned(),
        Hole::Empty => String::new(),
        Hole::Operator(callee, is_binary) => {
            let call = match (callee, is_binary) {
                (Callee::OfScalar(it, ty), true) => format!("{it}_{}(fault, a, b)", types.name(ty)),
                (Callee::OfScalar(it, ty), false) => format!("{it}_{}(fault, a)", types.name(ty)),
                (Callee::Function(index), true) => format!("function{index}(PASS, a, b)"),
                (Callee::Function(index), false) => {
                    format!("function{index}(PASS, a, ZERO({}))", types.name(<()>::LAYOUT))
                }
            };
            return Ok(format!("#define {name}(a, b) {call}\n"));
        }
        Hole::Cast(from, to) => return Ok(format!("#define {name}(a) {}\n", types.cast(from, to))),
        Hole::Combine(layout, function) => {
            let mut widest = 0;
            let statements = types.each_scalar(layout, "", &mut |scalar, ty, path| {
                widest = scalar.size().max(widest);
                format!("a{path} = {function}_{ty}(fault, a{path}, b{path}); ")
            });
            ensure!(widest <= 8, Unavailable, "devices do no arithmetic on 128-bit integers");
            statements
        }
    };
    Ok(format!("#define {name} {meaning}\n"))
}
