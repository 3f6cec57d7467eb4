//! Reading a source file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The most text that a program can have, in bytes.
pub const LIMIT: usize = 8 << 20;

/// A file's text, with `\n` ending its lines. Comments may be in any 8-bit encoding.
pub fn read(path: &Path) -> Result<String, String> {
    let (mut bytes, name) = (Vec::new(), path.display());
    File::open(path)
        .and_then(|file| file.take(LIMIT as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read `{name}`: {error}"))?;
    if bytes.len() > LIMIT {
        return Err(too_long(&name.to_string()));
    }
    if bytes.contains(&0) {
        return Err(format!("`{name}` holds NUL bytes: if it is UTF-16, save it as UTF-8"));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn too_long(name: &str) -> String {
    format!("with `{name}`, the source is above the limit of {} MiB", LIMIT >> 20)
}
