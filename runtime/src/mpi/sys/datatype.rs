//! Datatype handles.

use std::ffi::c_int;

use mpi::ffi;

use super::call;
use crate::Result;
use crate::datatype::Scalar;

pub type RawType = ffi::MPI_Datatype;

/// A byte offset, and how many items of which type lie there.
pub type Block = (isize, usize, RawType);

#[inline]
pub fn byte() -> RawType {
    scalar(Scalar::U8)
}

/// The predefined type of a scalar. MPI has no 128-bit integers, so those are halves of one.
#[inline]
pub fn scalar(scalar: Scalar) -> RawType {
    // SAFETY: all are constants.
    unsafe {
        match scalar {
            Scalar::Bool => ffi::RSMPI_C_BOOL,
            Scalar::I8 => ffi::RSMPI_INT8_T,
            Scalar::I16 => ffi::RSMPI_INT16_T,
            Scalar::I32 => ffi::RSMPI_INT32_T,
            Scalar::I64 => ffi::RSMPI_INT64_T,
            Scalar::U8 => ffi::RSMPI_UINT8_T,
            Scalar::U16 => ffi::RSMPI_UINT16_T,
            Scalar::U32 | Scalar::Char => ffi::RSMPI_UINT32_T,
            Scalar::U64 | Scalar::I128 | Scalar::U128 => ffi::RSMPI_UINT64_T,
            Scalar::F32 => ffi::RSMPI_FLOAT,
            Scalar::F64 => ffi::RSMPI_DOUBLE,
        }
    }
}

/// A committed derived datatype, freed when dropped.
pub struct OwnedType(RawType);

// SAFETY: a handle belongs to the process. Whoever calls MPI with it answers for the thread.
unsafe impl Send for OwnedType {}

impl OwnedType {
    pub fn raw(&self) -> RawType {
        self.0
    }

    /// The blocks in the order given, whatever their counts.
    pub fn of_blocks(blocks: &[Block]) -> Result<Self> {
        const CHUNK: usize = 1 << 30;
        let (mut counts, mut offsets, mut types) = (Vec::new(), Vec::new(), Vec::new());
        let mut push = |offset: isize, count: usize, datatype| {
            if count > 0 {
                counts.push(count as c_int);
                offsets.push(offset as ffi::MPI_Aint);
                types.push(datatype);
            }
        };
        let mut chunks = Vec::new();
        for &(offset, count, datatype) in blocks {
            let rest = if count > CHUNK { count % CHUNK } else { count };
            let mut skipped = 0;
            if rest < count {
                // Several blocks would not do: Open MPI adds up those that touch in an `int`.
                let chunk = chunks.push_mut(Self::of_blocks(&[(0, CHUNK, datatype)])?);
                push(offset, count / CHUNK, chunk.raw());
                skipped = (count - rest) * extent(datatype)?;
            }
            push(offset + skipped as isize, rest, datatype);
        }
        let len = counts.len() as c_int;
        // SAFETY: the three arrays have `len` entries.
        Self::create(|new| unsafe {
            call!(MPI_Type_create_struct(
                len,
                counts.as_ptr(),
                offsets.as_ptr(),
                types.as_ptr(),
                new
            ))
        })
    }

    /// The blocks, as an item that repeats every `extent` bytes.
    pub fn element(blocks: &[Block], extent: usize) -> Result<Self> {
        let fields = Self::of_blocks(blocks)?;
        // SAFETY: it writes one handle.
        Self::create(|new| unsafe {
            call!(MPI_Type_create_resized(fields.0, 0, extent as ffi::MPI_Aint, new))
        })
    }

    fn create(make: impl FnOnce(&mut RawType) -> Result<()>) -> Result<Self> {
        let mut raw = byte();
        make(&mut raw)?;
        let mut created = Self(raw);
        // SAFETY: the handle was just made.
        unsafe { call!(MPI_Type_commit(&mut created.0))? };
        Ok(created)
    }
}

impl Drop for OwnedType {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner. Calls under way keep their own reference.
        let _ = unsafe { call!(MPI_Type_free(&mut self.0)) };
    }
}

fn extent(datatype: RawType) -> Result<usize> {
    let mut extent = 0;
    // SAFETY: it writes two integers.
    unsafe { call!(MPI_Type_get_extent(datatype, &mut 0, &mut extent))? };
    Ok(extent as usize)
}
