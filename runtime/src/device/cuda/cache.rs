//! Compiled programs on disk, so that a program's second run does not compile.
//!
//! A file is a checksum, and then the key, the symbols and the image. All but the image end in a
//! NUL, and an empty symbol follows the last. A file appears by a rename, so ranks that start
//! together need no lock. One that is damaged, or is for another key, is only a miss.

use std::ffi::CString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

use super::compiler::Compiled;
use crate::Result;

pub(super) fn get_or_compile(
    key: &str,
    compile: impl FnOnce() -> Result<Compiled>,
) -> Result<Compiled> {
    let Some(folder) = folder() else { return compile() };
    let file = folder.join(format!("{:016x}", digest(key.as_bytes())));
    if let Some(compiled) = fs::read(&file).ok().and_then(|bytes| decode(&bytes, key)) {
        return Ok(compiled);
    }
    // A folder that is full or cannot be written only costs time.
    compile().inspect(|compiled| _ = store(&folder, &file, key, compiled))
}

fn folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let of_user = || variable("XDG_CACHE_HOME").or(Some(env::home_dir()?.join(".cache")));
    variable("HETERO_CACHE").or_else(|| Some(of_user()?.join("hetero")))
}

fn digest(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes)
}

fn store(folder: &Path, file: &Path, key: &str, compiled: &Compiled) -> io::Result<()> {
    let mut body = [key.as_bytes(), &[0]].concat();
    body.extend(compiled.symbols.iter().flat_map(|it| it.as_bytes_with_nul()));
    body.push(0);
    body.extend(&compiled.image);
    fs::create_dir_all(folder)?;
    let mut new = NamedTempFile::new_in(folder)?;
    new.write_all(&[&digest(&body).to_le_bytes()[..], &body].concat())?;
    Ok(new.persist(file).map(drop)?)
}

fn decode(bytes: &[u8], key: &str) -> Option<Compiled> {
    let (checksum, body) = bytes.split_first_chunk()?;
    let mut rest = body.strip_prefix(key.as_bytes())?.strip_prefix(&[0])?;
    let mut symbols = Vec::new();
    while let len @ 1.. = rest.iter().position(|&byte| byte == 0)? {
        symbols.push(CString::new(&rest[..len]).ok()?);
        rest = &rest[len + 1..];
    }
    let is_intact = u64::from_le_bytes(*checksum) == digest(body);
    is_intact.then(|| Compiled { image: rest[1..].into(), symbols })
}
