//! A device program before it is text: cheap to make on each call, and to look up in a cache.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::mem::MaybeUninit;
use std::ptr;

use super::fault::Site;
use super::tables::Table;
use crate::datatype::{Layout, Shape};
use crate::error::error;
use crate::{Datatype, Error};

/// How deep calls may nest. Only functions that call themselves come near it.
const DEEPEST_CALL: usize = 100;

/// What a `_0`, `_1` and so on in a function's text is defined as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hole {
    /// The name of a type.
    Type(&'static Layout),
    /// A scalar, by its bits.
    Constant(&'static Layout, u64),
    /// A count.
    Number(usize),
    /// The name of one of the functions.
    Function(usize),
    /// One of the parameters.
    Parameter(usize),
    /// Statements that set each scalar of `a` to the named function of it and its twin in `b`.
    Combine(&'static Layout, &'static str),
    /// A macro that casts its argument from one type to another.
    Cast(&'static Layout, &'static Layout),
    /// What holds the elements of a parameter that is an array or a vector type.
    Elements(usize, &'static Layout),
    /// A macro that calls an operator's function, which is binary or not.
    Operator(Callee, bool),
    /// Returns if there is a fault, and blames the site of this index unless one has been blamed.
    Stop(Option<usize>),
    /// A piece of C.
    Text(&'static str),
    /// Nothing, where there can be no fault.
    Empty,
}

/// The function of an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The one of this name for a scalar, in `scalars.cl`.
    OfScalar(&'static str, &'static Layout),
    /// One of the functions.
    Function(usize),
}

impl Callee {
    pub(crate) fn of(function: Hole) -> Self {
        match function {
            Hole::Function(index) => Self::Function(index),
            _ => unreachable!("an op is a function"),
        }
    }
}

/// Something from outside of an op, which is passed once however often the op mentions it.
#[derive(Debug, Default)]
pub struct Captured(OnceCell<[Hole; 2]>);

/// C text with holes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Template {
    pub text: &'static str,
    pub holes: Vec<Hole>,
    /// For each variable, the index of the hole that is its type.
    pub variables: &'static [usize],
}

impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.text.len(), &self.holes).hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Parameter {
    /// A kernel argument, which lies this far into the values.
    Value(&'static Layout, usize),
    /// Like `Value`, but too large for an argument, so the kernel reads it from global memory.
    Spilled(&'static Layout, usize),
    /// A pointer into the buffer of this index.
    Buffer(&'static Layout, usize),
    /// Like `Buffer`, for elements that nothing writes.
    Table(&'static Layout, usize),
}

/// All that a program's text depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Outline {
    /// Each calls only earlier ones.
    pub functions: Vec<Template>,
    pub parameters: Vec<Parameter>,
}

/// A program, and the arguments of one call of it.
#[derive(Debug, Default)]
pub struct Source {
    pub(crate) outline: Outline,
    pub(crate) values: Vec<MaybeUninit<u8>>,
    /// Each is the address of a device's resource, or null, and the index of the first element.
    pub(crate) buffers: Vec<(*const (), u64)>,
    /// The indices of those that may be written.
    pub(crate) written: Vec<usize>,
    pub(crate) may_fault: bool,
    /// Whether some `Buffer` does not start on a multiple of 16 bytes.
    pub(crate) is_misaligned: bool,
    /// The expressions that can fail.
    pub(crate) sites: Vec<&'static Site>,
    /// What identifies the device that is to run it.
    pub(crate) device: usize,
    /// Why it cannot run there.
    pub(crate) refusal: Option<Error>,
    /// Whether an op may give two results for one element, even on the host.
    pub(crate) is_impure: bool,
    last_call_may_fault: bool,
    is_too_deep: bool,
    depth: usize,
}

fn index_of<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

impl Source {
    /// Adds a C function, in whose text `NAME` stands for its name.
    pub fn function(&mut self, text: &'static str, holes: &[Hole]) -> Hole {
        self.function_with(text, holes, &[])
    }

    /// The same for a user's function, which may have any number of `variables`.
    pub fn function_with(
        &mut self,
        text: &'static str,
        holes: &[Hole],
        variables: &'static [usize],
    ) -> Hole {
        let function = Template { text, holes: holes.into(), variables };
        Hole::Function(index_of(&mut self.outline.functions, function))
    }

    /// A value that may differ in the next call.
    pub fn value<T: Datatype>(&mut self, value: &T) -> Hole {
        let (size, offset) = (size_of::<T>(), self.values.len().next_multiple_of(align_of::<T>()));
        self.values.resize(offset, MaybeUninit::uninit());
        // SAFETY: any value can be seen as bytes that may be uninitialised.
        self.values.extend(unsafe {
            std::slice::from_raw_parts(ptr::from_ref(value).cast::<MaybeUninit<u8>>(), size)
        });

        // An array that is indexed would be copied for each work-item.
        let fits = (1..=32).contains(&size) && align_of::<T>() <= 8;
        let parameter = if fits { Parameter::Value } else { Parameter::Spilled };
        Hole::Parameter(index_of(&mut self.outline.parameters, parameter(T::LAYOUT, offset)))
    }

    /// Like `value`, but only the first time.
    pub fn captured<T: Datatype>(&mut self, captured: &Captured, value: &T) -> Hole {
        captured.0.get_or_init(|| [self.value(value), Hole::Empty])[0]
    }

    /// The elements of a table, and their number.
    pub fn table(&mut self, captured: &Captured, table: &impl Table) -> [Hole; 2] {
        *captured.0.get_or_init(|| table.describe(self))
    }

    /// A value that the device's compiler may build on.
    pub fn constant<T: Datatype>(&mut self, value: T) -> Hole {
        let start = ptr::from_ref(&value);
        // SAFETY: a scalar has no padding, and is as large and as aligned as the integer.
        let bits = unsafe {
            match (&T::LAYOUT.shape, size_of::<T>()) {
                (Shape::Array { .. } | Shape::Struct(_), _) => None,
                _ if !T::LAYOUT.dense => None,
                (_, 1) => Some(start.cast::<u8>().read().into()),
                (_, 2) => Some(start.cast::<u16>().read().into()),
                (_, 4) => Some(start.cast::<u32>().read().into()),
                (_, 8) => Some(start.cast::<u64>().read()),
                _ => None,
            }
        };
        bits.map_or_else(|| self.value(&value), |bits| Hole::Constant(T::LAYOUT, bits))
    }

    /// A pointer to `T`s. The compiler does better if it gets the same elements only once.
    pub(crate) fn buffer<T: Datatype>(
        &mut self,
        kind: fn(&'static Layout, usize) -> Parameter,
        buffer: *const (),
        start: usize,
        writes: bool,
    ) -> Hole {
        let index = index_of(&mut self.buffers, (buffer, start as u64));
        if writes {
            index_of(&mut self.written, index);
        }
        Hole::Parameter(index_of(&mut self.outline.parameters, kind(T::LAYOUT, index)))
    }

    pub(crate) fn refuse(&mut self, error: Error) {
        self.refusal.get_or_insert(error);
    }

    /// Has `describe` add a function that an op calls.
    pub(crate) fn call(
        &mut self,
        never_fails: bool,
        describe: impl FnOnce(&mut Self) -> Hole,
    ) -> Hole {
        if self.depth == DEEPEST_CALL {
            self.refuse(error!(InvalidInput, "a device cannot run a function that calls itself"));
            (self.is_too_deep, self.is_impure) = (true, true);
        }
        if self.is_too_deep {
            return Hole::Function(0);
        }
        let earlier = std::mem::take(&mut self.may_fault);
        self.depth += 1;
        let hole = describe(self);
        self.depth -= 1;
        self.last_call_may_fault = self.may_fault && !never_fails;
        self.may_fault = earlier || self.last_call_may_fault;
        hole
    }

    /// Says that the function runs code of the user's on the host.
    pub fn impure(&mut self) {
        self.is_impure = true;
    }

    /// Follows something that may be able to fail.
    pub fn stop_if(&mut self, may_fail: bool, site: Option<&'static Site>) -> Hole {
        self.may_fault |= may_fail;
        match may_fail {
            true => Hole::Stop(site.map(|site| index_of(&mut self.sites, site))),
            false => Hole::Empty,
        }
    }

    /// Follows the call of a method or an operator.
    pub fn stop_after_call(&mut self, site: Option<&'static Site>) -> Hole {
        self.stop_if(self.last_call_may_fault, site)
    }
}

#[cfg(test)]
mod tests {
    use super::Source;
    use crate::op;
    use crate::ops::Function;
    use crate::random::Random;
    use crate::vector::Int2;

    /// A call waits for its kernel only if this holds.
    fn may_fault<A>(op: impl Function<A>) -> bool {
        let mut source = Source::default();
        op.describe(&mut source);
        source.may_fault
    }

    #[test]
    fn only_what_can_fail_may_fault() {
        let (row, two, zero) = ([1, 2], 2, 0);
        assert!(!may_fault(op!(|v: i32| [v; 3][0]
            + v.clamp(1, 9)
            + row[1]
            + v / two
            + v.rem_euclid(7))));
        assert!(!may_fault(op!(|v: u64| (
            Random::new(v, v).normal_f32(),
            v.isqrt(),
            Int2(row) / 3
        ))));
        assert!(may_fault(op!(|v: i32| v.clamp(9, 1))));
        assert!(may_fault(op!(|v: i32| v / zero)));
        assert!(may_fault(op!(|v: i32| v.rem_euclid(-1))));
        assert!(may_fault(op!(|v: i32| v.isqrt())));
        assert!(may_fault(op!(|v: usize| row[v])));
        assert!(may_fault(op!(|v: i32| Int2(row) / v)));
    }
}
