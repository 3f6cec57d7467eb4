//! A simulator knows only whole buffers, so there each slice is passed as a buffer of its own.

use super::{Argument, ArgumentKind};
use crate::device::memory::Range;
use crate::device::stream::Resource;
use crate::{Device, Result};

/// Has `launch` run on copies that end where the buffer arguments do.
#[cold]
pub(in crate::device) fn confined(
    device: &Device,
    given: &[Argument],
    launch: impl FnOnce(&[Argument]) -> Result<()>,
) -> Result<()> {
    let mut copies = Vec::<(Range, Resource)>::new();
    let find = |copies: &[(Range, Resource)], range: Range| {
        let is_same = |it: &Range| {
            std::ptr::eq(it.buffer, range.buffer)
                && (it.offset, it.len) == (range.offset, range.len)
        };
        copies.iter().position(|(it, _)| is_same(it))
    };
    let whole = |buffer, len| Range { buffer, offset: 0, len };
    for range in given.iter().filter_map(|it| it.range(device)) {
        if find(&copies, range).is_none() {
            let copy = Resource::new(device, device.queue().allocate(range.len)?);
            device.copy(range, Range { buffer: &copy, offset: 0, len: range.len })?;
            copies.push((range, copy));
        }
    }
    let copy_of = |range| &copies[find(&copies, range).expect("each has been copied")].1;
    let mut arguments = given.to_vec();
    for argument in &mut arguments {
        if let (Some(range), ArgumentKind::Object { resource, bytes, .. }) =
            (argument.range(device), &mut argument.0)
        {
            (*resource, *bytes) = (Some(copy_of(range)), Some((0, range.len)));
        }
    }
    launch(&arguments)?;
    let written = given.iter().filter(|it| it.used().is_some_and(|(_, writes)| writes));
    written
        .filter_map(|it| it.range(device))
        .try_for_each(|it| device.copy(whole(copy_of(it), it.len), it))
}
