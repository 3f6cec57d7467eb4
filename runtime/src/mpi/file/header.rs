//! The start of a `.npy` file.

use std::fs::File;
use std::io::Read;

use super::dtype::{Conversion, describe, tuple};
use super::literal::Literal;
use crate::datatype::Layout;
use crate::error::{Result, ensure, error};

const MAGIC: &[u8] = b"\x93NUMPY";
const LONGEST: usize = 1 << 20;

/// The header of an array of this `shape`, in the oldest version that can hold it.
pub fn write(layout: &'static Layout, shape: &[usize]) -> Vec<u8> {
    let (descr, axes) = describe(layout);
    let text = format!(
        "{{'descr': {descr}, 'fortran_order': False, 'shape': {}, }}",
        tuple(&[shape, &axes].concat())
    );
    let (version, digits) = if text.is_ascii() && text.len() < 60_000 { (1, 2) } else { (3, 4) };
    let before = MAGIC.len() + 2 + digits;
    let len = (before + text.len() + 1).next_multiple_of(64) - before;
    let padding = " ".repeat(len - text.len() - 1);
    [MAGIC, &[version, 0], &len.to_le_bytes()[..digits], text.as_bytes(), padding.as_bytes(), b"\n"]
        .concat()
}

/// The bytes before a file's data, and the file's length.
pub fn read(mut file: File) -> Result<(Vec<u8>, u64)> {
    let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
    file.by_ref().take(12).read_to_end(&mut bytes)?;
    let (before, len) = extent(&bytes)?;
    file.take((before + len).saturating_sub(bytes.len()) as u64).read_to_end(&mut bytes)?;
    ensure!(bytes.len() >= before + len, InvalidData, "it ends within its header");
    bytes.truncate(before + len);
    Ok((bytes, size))
}

/// Where the header's text starts, and its length.
fn extent(bytes: &[u8]) -> Result<(usize, usize)> {
    let (before, len) = match bytes.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => (10, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[2 | 3, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d])),
        Some([version @ 4..=u8::MAX, ..]) => {
            return Err(error!(InvalidData, "it is of version {version}, which is too new"));
        }
        _ if bytes.starts_with(b"PK") => {
            return Err(error!(InvalidData, "it is an archive, as `.npz` is: unzip it"));
        }
        _ => return Err(error!(InvalidData, "it is not a `.npy` file")),
    };
    ensure!(
        len as usize <= LONGEST,
        InvalidData,
        "its header has {len} bytes, but the limit is {LONGEST}"
    );
    Ok((before, len as usize))
}

/// What a file of elements of one type holds.
pub struct Contents {
    pub shape: Vec<usize>,
    /// Where its data starts.
    pub start: usize,
    pub conversion: Conversion,
}

impl Contents {
    pub fn of(header: &[u8], size: u64, layout: &'static Layout) -> Result<Self> {
        let text = &header[extent(header)?.0..];
        // Versions before 3 are in Latin-1.
        let text = match header[MAGIC.len()] {
            3 => String::from_utf8_lossy(text).into_owned(),
            _ => text.iter().map(|&it| char::from(it)).collect(),
        };
        let (all, text) = (Literal::parse(&text), text.trim());
        let parts = all.as_ref().and_then(|it| {
            Some((it.get("descr")?, it.get("fortran_order")?, it.get("shape")?.shape()?))
        });
        let (descr, order, all_axes) =
            parts.ok_or_else(|| error!(InvalidData, "its header is damaged: {text:.300}"))?;

        let (ours, axes) = describe(layout);
        let (shape, conversion) = all_axes
            .strip_suffix(&axes[..])
            .zip(Conversion::new(descr, layout))
            .ok_or_else(|| {
                let axes = if axes.is_empty() {
                    String::new()
                } else {
                    format!(" with the last axes {}", tuple(&axes))
                };
                error!(
                    InvalidData,
                    "it holds another type than `{}`, which is {ours}{axes}: {text:.300}",
                    layout.name()
                )
            })?;
        ensure!(
            *order == Literal::Word("False".into())
                || all_axes.iter().filter(|&&len| len > 1).count() < 2,
            InvalidData,
            "it is in Fortran order\nhelp: save `numpy.ascontiguousarray` of the array"
        );
        let needed =
            shape.iter().fold(conversion.size as u128, |all, &len| all.saturating_mul(len as u128));
        let found = size - header.len() as u64;
        ensure!(
            needed <= found.into(),
            InvalidData,
            "it is cut short: it has {found} bytes of data, but its shape needs {needed}"
        );
        Ok(Self { shape: shape.into(), start: header.len(), conversion })
    }
}
