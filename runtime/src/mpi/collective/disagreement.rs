//! Once the ranks know that they differ, they tell each other how, in words.

use super::agreement::Terms;
use crate::datatype::mix;
use crate::error::{Error, ErrorKind, Result, error};
use crate::mpi::Wire;
use crate::mpi::sys::Region;
use crate::mpi::sys::collective::{self, Pattern};
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::label::{fingerprint, hint};

/// The kinds that a rank's failure can have on the others. Any other would put them out of step.
const KINDS: [ErrorKind; 3] = [ErrorKind::InvalidInput, ErrorKind::Length, ErrorKind::InvalidData];

/// What a rank is doing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Note {
    /// Tells apart types of one name.
    element_hash: u64,
    /// [`IN_CALL`], [`HAS_ENDED`], or the index in [`KINDS`] of a failure.
    state: u64,
    /// The call, or the failure.
    call: Text,
    element: Text,
}

const IN_CALL: u64 = u64::MAX;
const HAS_ENDED: u64 = u64::MAX - 1;

/// As much of a text as fits, and zeros.
#[derive(Clone, Copy, PartialEq)]
struct Text([u8; 120]);

impl Text {
    const EMPTY: Self = Self([0; 120]);

    fn new(text: &str) -> Self {
        let mut field = Self::EMPTY;
        let len = text.floor_char_boundary(field.0.len());
        field.0[..len].copy_from_slice(&text.as_bytes()[..len]);
        field
    }

    fn read(&self) -> String {
        String::from_utf8_lossy(&self.0).trim_end_matches('\0').to_owned()
    }
}

impl Note {
    pub const ENDED: Self =
        Self { element_hash: 0, state: HAS_ENDED, call: Text::EMPTY, element: Text::EMPTY };

    pub fn of(Terms { name, wire, element, root, op, is_in_place, .. }: Terms) -> Self {
        let root = root.map(|root| format!(" with root {root}")).unwrap_or_default();
        let op = op.map(|op| format!(" with the op `{op:?}`")).unwrap_or_default();
        let wire = if wire == Wire::Typed { " on the typed wire" } else { "" };
        Self {
            element_hash: mix(
                fingerprint(element),
                (element.packed_size as u64) << 1 | u64::from(is_in_place),
            ),
            state: IN_CALL,
            call: Text::new(&format!("`{name}`{root}{op}{wire}")),
            element: Text::new(&element.name()),
        }
    }

    pub fn failed(error: &Error) -> Self {
        let state = KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0) as u64;
        Self { state, call: Text::new(&error.to_string()), ..Self::ENDED }
    }
}

/// The error for this rank, whose note is `ours`. All ranks call this after an exchange that
/// disagreed.
#[cold]
pub fn explain(channel: &Channel, ours: Note) -> Result<Error> {
    let comm = channel.agreed();
    let mut notes = vec![ours; channel.size];
    let share = Region::bytes((&raw const ours).cast(), size_of::<Note>());
    // SAFETY: all ranks are in this call, there is a note for each, and any bytes make one.
    unsafe {
        collective::equal_shares(comm, Pattern::AllGather, share, notes.as_mut_ptr().cast())?;
    };

    let find = |differs: &dyn Fn(&Note) -> bool| notes.iter().zip(0..).find(|it| differs(it.0));
    Ok(if let Some((_, rank)) = find(&|it| it.state == HAS_ENDED) {
        error!(Mismatch, "rank {rank} has ended, so this call could never return")
    } else if let Some((theirs, rank)) = find(&|it| it.state != IN_CALL) {
        let kind = KINDS.get(theirs.state as usize).copied().unwrap_or(ErrorKind::Mismatch);
        Error::new(kind, format_args!("another rank, {rank}, failed: {}", theirs.call.read()))
    } else if let Some((theirs, rank)) = find(&|it| it.call != ours.call) {
        let (theirs, ours) = (theirs.call.read(), ours.call.read());
        error!(Mismatch, "rank {rank} is in {theirs}, but this rank is in {ours}")
    } else if let Some((theirs, rank)) = find(&|it| it.element_hash != ours.element_hash) {
        let (theirs, ours) = (theirs.element.read(), ours.element.read());
        let hint = hint(&theirs, &ours);
        error!(Mismatch, "rank {rank} passes `{theirs}`, but this rank passes `{ours}`{hint}")
    } else {
        error!(Mismatch, "the ranks agree on this collective, but differed in an earlier one")
    })
}
