//! A device program before it is text: cheap to make on each call, and to look up in a cache.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::mem::MaybeUninit;
use std::ptr;

use crate::Datatype;
use crate::datatype::{Layout, Shape};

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
    /// Whether to return if there is a fault.
    Stop(bool),
}

/// Something from outside of an op, which is passed once however often the op mentions it.
#[derive(Debug, Default)]
pub struct Captured(OnceCell<Hole>);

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
    /// Each is the address of a device's handle, or null, and the index of the first element.
    pub(crate) buffers: Vec<(*const (), u64)>,
    pub(crate) may_fault: bool,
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
        *captured.0.get_or_init(|| self.value(value))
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
    pub(crate) fn buffer<T: Datatype>(&mut self, buffer: *const (), start: usize) -> Hole {
        let index = index_of(&mut self.buffers, (buffer, start as u64));
        Hole::Parameter(index_of(&mut self.outline.parameters, Parameter::Buffer(T::LAYOUT, index)))
    }

    /// Follows something that may be able to fail.
    pub fn stop_if(&mut self, may_fail: bool) -> Hole {
        self.may_fault |= may_fail;
        Hole::Stop(may_fail)
    }
}
