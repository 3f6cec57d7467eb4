//! Moving each rank's part of an array to or from a file. What fails on one rank fails on all.

use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::header::{self, Contents};
use crate::datatype::pack;
use crate::mpi::call::Call;
use crate::mpi::collective::broadcast;
use crate::mpi::grid::selection::Selection;
use crate::mpi::sys::datatype::{self, OwnedType};
use crate::mpi::sys::file;
use crate::mpi::wire::packed_size;
use crate::{Buffer, BufferMut, Datatype, Error, Region, Result};

/// The bytes that a rank moves at a time, if the library has to weave the ranks' parts together.
const WOVEN_PIECE: usize = 1 << 24;
/// Otherwise no rank waits for another, and a piece stays in the cache between packing and writing.
const PIECE: usize = 1 << 20;

/// Two regions of one shape.
#[derive(Clone, Copy)]
pub struct Part<const N: usize> {
    pub in_file: Region<N>,
    pub in_memory: Region<N>,
}

impl<const N: usize> Part<N> {
    /// Its runs of neighbours in memory.
    fn runs(self) -> Runs<impl Iterator<Item = (usize, usize)>> {
        let mut selection = Selection::default();
        match self.in_memory == self.in_memory.array() {
            true => selection.add_region(Region::new([self.in_memory.len()])),
            false => selection.add_region(self.in_memory),
        }
        Runs { rest: Vec::from_iter(selection.runs()).into_iter(), current: (0, 0) }
    }

    /// Its bytes in a file of elements of `size`, from its first on, unless they are neighbours.
    fn pattern(self, size: usize) -> Result<Option<OwnedType>> {
        let (shape, array) = (self.in_file.shape(), self.in_file.array().shape());
        if self.in_file.is_empty() || shape[1..] == array[1..] {
            return Ok(None);
        }
        let (mut pattern, mut stride) =
            (OwnedType::of_blocks(&[(0, shape[N - 1] * size, datatype::byte())])?, size);
        for axis in (0..N - 1).rev() {
            stride *= array[axis + 1];
            let spaced = OwnedType::element(&[(0, 1, pattern.raw())], stride)?;
            pattern = OwnedType::of_blocks(&[(0, shape[axis], spaced.raw())])?;
        }
        Ok(Some(pattern))
    }

    /// Opens the file on all ranks, and has `transfer` move each piece of so many elements. All ranks
    /// make all calls, whatever fails.
    fn in_pieces<T: Datatype>(
        self,
        (call, path): (Call, &Path),
        (start, size): (usize, usize),
        (writes, syncs): (bool, bool),
        mut transfer: impl FnMut(&mut file::File, usize) -> Result<()>,
    ) -> Result<()> {
        // A library may hang if only some ranks can open it.
        let (pattern, opened) = call.together::<T, _>(|| {
            let opened =
                File::options().read(!writes).write(writes).open(path).map_err(about(path))?;
            Ok((self.pattern(size)?, opened))
        })?;
        let (name, len) = (name_for_mpi(path, &opened)?, self.in_file.len());
        let outcome = call.collective::<T, _>(None, |call| {
            let is_woven = call.agree(pattern.is_some().into())?.most == 1;
            let piece = if is_woven { WOVEN_PIECE } else { PIECE }.div_ceil(size);
            let pieces = call.agree(len.div_ceil(piece))?.most;
            let mut file = file::File::open(call.hidden(), &name, writes, is_woven)?;
            let first = if len == 0 { 0 } else { self.in_file.offset(self.in_file.start()) };
            let mut outcome = file.view((start + first * size) as u64, pattern.as_ref());
            for done in (0..pieces).map(|it| len.min(it * piece)) {
                let len = if outcome.is_ok() { piece.min(len - done) } else { 0 };
                outcome = outcome.and(transfer(&mut file, len));
            }
            Ok(outcome.and(if syncs { file.sync() } else { Ok(()) }).and(file.close()))
        })?;
        call.together::<T, _>(|| outcome.map_err(|error| error.context(path.display())))
    }
}

struct Runs<I> {
    rest: I,
    current: (usize, usize),
}

impl<I: Iterator<Item = (usize, usize)>> Runs<I> {
    /// Shows `each` the next `len` elements, as ranges of the vector and their places among those.
    fn take(
        &mut self,
        len: usize,
        mut each: impl FnMut(std::ops::Range<usize>, usize) -> Result<()>,
    ) -> Result<()> {
        let mut done = 0;
        while done < len {
            if self.current.1 == 0 {
                self.current = self.rest.next().expect("the runs cover the part");
            }
            let (start, taken) = (self.current.0, self.current.1.min(len - done));
            each(start..start + taken, done)?;
            (self.current, done) = ((start + taken, self.current.1 - taken), done + taken);
        }
        Ok(())
    }
}

fn about(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::from(error).context(path.display())
}

/// ROMIO takes what stands before a colon for the kind of file system.
fn name_for_mpi(path: &Path, opened: &File) -> Result<CString> {
    let name = match path.as_os_str().as_bytes() {
        name if name.contains(&b':') => {
            format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(opened)).into_bytes()
        }
        name => name.into(),
    };
    Ok(CString::new(name).map_err(io::Error::from)?)
}

/// Gives all ranks the bytes that the first makes.
fn from_first<T: Datatype>(call: Call, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    call.collective::<T, _>(None, |call| {
        let bytes = if call.comm.rank() == 0 { make()? } else { Vec::new() };
        broadcast(call, &bytes, 0)
    })
}

/// A new file beside its target, which is removed unless it takes that one's place.
struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    fn new(target: &Path, header: &[u8], data: usize) -> io::Result<Self> {
        // A link is kept, and its file is replaced.
        let target = fs::canonicalize(target).or_else(|_| std::path::absolute(target))?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|it| !it.is_file()) {
            return Err(io::Error::other("it is not a file"));
        }
        let path = target
            .with_file_name(format!(".hetero-{:016x}.partial", RandomState::new().hash_one(0)));
        let (mut file, draft) = (File::create_new(&path)?, Self { path, target });
        file.write_all(header)?;
        reserve(&file, header.len() + data)?;
        Ok(draft)
    }

    fn commit(&self) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.target) {
            fs::set_permissions(&self.path, old.permissions())?;
        }
        fs::rename(&self.path, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Finds a full disk now, where the file system can tell. Libraries do not all report one.
fn reserve(_file: &File, _len: usize) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    #[cfg(target_os = "linux")]
    if unsafe { libc::fallocate(std::os::fd::AsRawFd::as_raw_fd(_file), 0, 0, _len as _) } != 0 {
        let error = io::Error::last_os_error();
        return if error.kind() == io::ErrorKind::Unsupported { Ok(()) } else { Err(error) };
    }
    Ok(())
}

pub fn save<B: Buffer + ?Sized, const N: usize>(
    call: Call,
    path: &Path,
    part: Part<N>,
    vector: &B,
) -> Result<()> {
    // A rank that cannot read its vector still has to tell the others.
    let mut has_begun = false;
    let outcome = vector.with_slice(|values| {
        has_begun = true;
        save_slice(call, path, part, values)
    });
    if has_begun { outcome } else { call.together::<B::Element, _>(|| outcome) }
}

fn save_slice<T: Datatype, const N: usize>(
    call: Call,
    path: &Path,
    part: Part<N>,
    values: &[T],
) -> Result<()> {
    let (array, size, mut draft) = (part.in_file.array(), packed_size::<T>(), None);
    let header = header::write(T::LAYOUT, &array.shape());
    let told = from_first::<T>(call, || {
        let draft =
            draft.insert(Draft::new(path, &header, array.len() * size).map_err(about(path))?);
        Ok([&[draft.target.exists().into()], draft.path.as_os_str().as_bytes()].concat())
    })?;
    // A file that replaces another must be on the disk first, or a host that fails would lose both.
    let (replaces, name) = (told[0] == 1, Path::new(OsStr::from_bytes(&told[1..])));
    let (mut runs, mut packed) = (part.runs(), Vec::new());
    part.in_pieces::<T>((call, name), (header.len(), size), (true, replaces), |file, len| {
        packed.resize(len * size, 0);
        runs.take(len, |run, at| {
            pack::pack(&values[run.clone()], &mut packed[at * size..][..run.len() * size]);
            Ok(())
        })?;
        file.write(&packed)
    })?;
    call.together::<T, _>(|| draft.as_ref().map_or(Ok(()), Draft::commit).map_err(about(path)))
}

/// What the file holds, if that is `T`s of a shape that passes `check`.
pub fn inspect<T: Datatype>(
    call: Call,
    path: &Path,
    check: impl FnOnce(&[usize]) -> Result<()>,
) -> Result<Contents> {
    let told = from_first::<T>(call, || {
        let (header, size) = File::open(path)
            .map_err(Error::from)
            .and_then(header::read)
            .map_err(|it| it.context(path.display()))?;
        Ok([&size.to_ne_bytes(), &header[..]].concat())
    })?;
    call.run(|| {
        let (size, header) = told.split_first_chunk().expect("the first rank has sent the size");
        let found = Contents::of(header, u64::from_ne_bytes(*size), T::LAYOUT);
        found.and_then(|it| check(&it.shape).map(|()| it)).map_err(|it| it.context(path.display()))
    })
}

pub fn load<B: BufferMut + ?Sized, const N: usize>(
    call: Call,
    path: &Path,
    found: &Contents,
    part: Part<N>,
    vector: &mut B,
) -> Result<()> {
    let (size, in_file, mut has_begun) =
        (packed_size::<B::Element>(), found.conversion.size, false);
    let (mut runs, [mut read, mut spare]) = (part.runs(), <[Vec<u8>; 2]>::default());
    let outcome = vector.with_slice_mut(|values| {
        has_begun = true;
        part.in_pieces::<B::Element>(
            (call, path),
            (found.start, in_file),
            (false, false),
            |file, len| {
                read.resize(len * in_file, 0);
                file.read(&mut read)?;
                let packed = found.conversion.apply(&read, &mut spare);
                runs.take(len, |run, at| {
                    let (len, packed) = (run.len(), &packed[at * size..][..run.len() * size]);
                    // SAFETY: unpacking writes only valid elements.
                    unsafe { values[run].overwrite(len, |to| pack::unpack(packed, to)) }
                })
            },
        )
    });
    if has_begun { outcome } else { call.together::<B::Element, _>(|| outcome) }
}
