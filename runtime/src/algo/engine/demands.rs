//! What a program's ops ask of a device: room, depth and code.

use crate::Device;
use crate::datatype::{self, Layout};
use crate::error::{Result, ensure, error};
use crate::ops::source::{Callee, Hole, Template};

/// Work-items keep values on small stacks.
const LARGEST_VALUE: usize = 16 << 10;
/// A CPU's threads have a few times this, and drivers do not look whether a kernel fits.
const LARGEST_STACK: usize = 4 << 20;

fn callees(holes: &[Hole]) -> impl Iterator<Item = usize> {
    holes.iter().filter_map(|hole| match *hole {
        Hole::Function(index) | Hole::Operator(Callee::Function(index), _) => Some(index),
        _ => None,
    })
}

/// Checks the room that the variables of one op could take, with those of all that it calls.
pub(super) fn check_stack(functions: &[Template]) -> Result<()> {
    let mut stacks: Vec<usize> = Vec::new();
    for Template { holes, variables, .. } in functions {
        let own = variables.iter().map(|&index| &holes[index]);
        let sizes = own.map(|hole| if let Hole::Type(layout) = hole { layout.size } else { 0 });
        let stack = sizes.chain(callees(holes).map(|callee| stacks[callee])).sum();
        ensure!(
            stack <= LARGEST_STACK,
            InvalidInput,
            "the values of an op and of its calls add up to {stack} bytes, but on a device the limit is {LARGEST_STACK}"
        );
        stacks.push(stack);
    }
    Ok(())
}

/// Checks how deep the branches of one op could nest. Each jump puts what follows it in a branch.
pub(super) fn check_nesting(device: &Device, functions: &[Template]) -> Result<()> {
    let Some(most) = device.limits().nesting else { return Ok(()) };
    let mut depths: Vec<usize> = Vec::new();
    for Template { text, holes, .. } in functions {
        let stops = holes.iter().filter(|it| matches!(it, Hole::Stop(_))).count();
        let callees = callees(holes).map(|callee| depths[callee]);
        let depth = text.matches("if (").count() + stops + callees.max().unwrap_or(0);
        ensure!(
            depth <= most,
            Unavailable,
            "an op has {depth} branches and checks, but {device} follows at most {most}"
        );
        depths.push(depth);
    }
    Ok(())
}

/// The size of a value that an op handles. In a tuple each part has the limit to itself, since
/// algorithms put elements together with keys, indices and each other.
pub(super) fn checked_size(layout: &Layout) -> Result<usize> {
    let size = layout.size;
    match layout.shape {
        _ if size <= LARGEST_VALUE => Ok(size),
        datatype::Shape::Struct(parts)
            if size <= 8 * LARGEST_VALUE && (layout.type_name)().starts_with('(') =>
        {
            parts.iter().try_fold(size, |size, part| checked_size(part.layout).and(Ok(size)))
        }
        _ => Err(error!(
            InvalidInput,
            "an op handles a value of {size} bytes, but on a device the limit is {LARGEST_VALUE}"
        )),
    }
}

/// About how much code the largest of the functions is, with all that it calls.
pub(super) fn weight(functions: &[Template]) -> usize {
    let mut weights: Vec<usize> = Vec::with_capacity(functions.len());
    for Template { text, holes, .. } in functions {
        let weight =
            callees(holes).map(|callee| weights[callee]).fold(text.len(), usize::saturating_add);
        weights.push(weight);
    }
    weights.into_iter().max().unwrap_or(0)
}
