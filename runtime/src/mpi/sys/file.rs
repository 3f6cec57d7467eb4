//! MPI-IO. Closing a file is collective, so it is done by a call and never by a drop.

use std::ffi::{CStr, c_int};
use std::mem::zeroed;

use mpi::ffi;

use super::datatype::{self, OwnedType};
use super::{RawComm, call};
use crate::error::{Result, ensure};

pub struct File {
    handle: ffi::MPI_File,
    /// Whether all ranks read and write together.
    is_collective: bool,
}

impl File {
    /// The file must be there already.
    pub fn open(comm: RawComm, path: &CStr, writes: bool, is_collective: bool) -> Result<Self> {
        let mode = if writes { ffi::MPI_MODE_WRONLY } else { ffi::MPI_MODE_RDONLY };
        // SAFETY: it reads the path, and writes one handle.
        unsafe {
            let mut handle = zeroed();
            call!(MPI_File_open(
                comm,
                path.as_ptr(),
                mode as c_int,
                ffi::RSMPI_INFO_NULL,
                &mut handle
            ))?;
            Ok(Self { handle, is_collective })
        }
    }

    /// Shows this rank only the bytes of `pattern` from `start` on, or with none all of those.
    pub fn view(&mut self, start: u64, pattern: Option<&OwnedType>) -> Result<()> {
        let (byte, start) = (datatype::byte(), start as ffi::MPI_Offset);
        let pattern = pattern.map_or(byte, OwnedType::raw);
        // SAFETY: the handles are live.
        unsafe {
            call!(MPI_File_set_view(
                self.handle,
                start,
                byte,
                pattern,
                c"native".as_ptr(),
                ffi::RSMPI_INFO_NULL
            ))
        }
    }

    /// Writes the next bytes of the view, of which there may be up to `i32::MAX`.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let (start, len) = (bytes.as_ptr().map_addr(|it| it.max(2)).cast(), bytes.len());
        // SAFETY: it reads the bytes, and writes a status.
        moving(len, |len, status| unsafe {
            match self.is_collective {
                true => {
                    call!(MPI_File_write_all(self.handle, start, len, datatype::byte(), status))
                }
                false => call!(MPI_File_write(self.handle, start, len, datatype::byte(), status)),
            }
        })
    }

    /// The same the other way.
    pub fn read(&mut self, bytes: &mut [u8]) -> Result<()> {
        let (start, len) = (bytes.as_mut_ptr().map_addr(|it| it.max(2)).cast(), bytes.len());
        // SAFETY: it writes the bytes and a status.
        moving(len, |len, status| unsafe {
            match self.is_collective {
                true => call!(MPI_File_read_all(self.handle, start, len, datatype::byte(), status)),
                false => call!(MPI_File_read(self.handle, start, len, datatype::byte(), status)),
            }
        })
    }

    pub fn sync(&mut self) -> Result<()> {
        // SAFETY: the handle is live.
        unsafe { call!(MPI_File_sync(self.handle)) }
    }

    pub fn close(mut self) -> Result<()> {
        // SAFETY: this is the handle's only owner.
        unsafe { call!(MPI_File_close(&mut self.handle)) }
    }
}

fn moving(
    len: usize,
    transfer: impl FnOnce(c_int, &mut ffi::MPI_Status) -> Result<()>,
) -> Result<()> {
    // SAFETY: a status is a struct of integers.
    let (mut status, mut moved) = (unsafe { zeroed() }, 0);
    transfer(c_int::try_from(len).expect("a piece is short"), &mut status)?;
    // SAFETY: it reads the status, and writes one `int`.
    unsafe { call!(MPI_Get_count(&status, datatype::byte(), &mut moved))? };
    ensure!(len == 0 || moved as usize == len, System, "MPI-IO moved only {moved} of {len} bytes");
    Ok(())
}
