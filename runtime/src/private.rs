//! What generated code and hetero's own tests use. None of it is a stable interface.

#[cfg(any(feature = "opencl", feature = "cuda"))]
pub use hetero_macros::resume_kernels;
pub use hetero_macros::{CloneFields, CopyFields};

pub use crate::datatype::{Field, Layout, Visitor, blank};
#[cfg(feature = "cuda")]
pub use crate::device::cuda::module::{Module as CudaModule, Source as CudaSource};
#[cfg(any(feature = "opencl", feature = "cuda"))]
pub use crate::device::kernel::{Argument, MacroRules, has_fields, has_variants};
#[cfg(feature = "opencl")]
pub use crate::device::opencl::module::{KernelSource, Lowered, Module, Source, Text};
#[cfg(feature = "mpi")]
pub use crate::testing::{linked_library, test};

/// What `cargo hetero trace` reads.
pub mod trace {
    pub use crate::trace::format::*;
}

/// What `op!` expands to.
pub mod op {
    pub use crate::ops::arithmetic::*;
    pub use crate::ops::assumptions::*;
    pub use crate::ops::calls::*;
    pub use crate::ops::fault::{Fault, Site};
    pub use crate::ops::source::{Callee, Captured, Source};
    pub use crate::ops::tables::*;
    pub use crate::ops::typing::*;
}

/// Lets the `mpi` crate's own calls take a derived type.
#[cfg(feature = "mpi")]
#[doc(hidden)]
#[macro_export]
macro_rules! __equivalence {
    ([$($generics:tt)*] [$($type_and_bounds:tt)*]) => {
        // SAFETY: the datatype describes the type, which has no invalid bit patterns.
        #[automatically_derived]
        unsafe impl $($generics)* $crate::mpi::interop::mpi::datatype::Equivalence for $($type_and_bounds)* {
            type Out = $crate::mpi::interop::mpi::datatype::DatatypeRef<'static>;

            // Inlining delays the check of the type until this is used.
            #[inline(always)]
            fn equivalent_datatype() -> $crate::mpi::interop::mpi::datatype::DatatypeRef<'static> {
                $crate::mpi::interop::equivalent_datatype::<Self>()
            }
        }
    };
}

#[cfg(not(feature = "mpi"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __equivalence {
    ($($ignored:tt)*) => {};
}
