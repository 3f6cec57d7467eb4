//! Working on each segment of an input, where segment `s` is `offsets[s]..offsets[s + 1]`.

use hetero_macros::located;

use super::engine::intrinsics::{numbered, to_index};
use super::input::cells::Cells;
use super::input::{Domain, Input, Sequence};
use super::output::{Open, Output, Sink};
use super::searching::bisect;
use super::sorting::with_records;
use crate::error::{ensure, error};
use crate::ops::{Comparable, Function, Integer, Max};
use crate::{Datatype, Result, op};

/// Up to this length, one work-item reduces a segment.
const SHORT: usize = 256;

/// Writes, for each segment, `start` combined with its elements.
///
/// As in a sparse matrix, there is one more offset than there are segments, and none falls.
#[located]
pub fn reduce_segments<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    offsets: impl Input<P, Item: Integer>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    start: T,
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = (input.open()?, output.sink()?);
    let (domain, at) = (domain.beside(&output.domain())?, numbered(at));
    with_offsets(domain, offsets, |domain, offsets, longest| {
        let (count, room) = (offsets.len() - 1, output.len());
        ensure!(
            count == room,
            Length,
            "the offsets give {count} segments, but the output has {room} elements"
        );
        let segments = domain.with_len(count);
        if longest <= SHORT {
            let total = op!(|segment: usize| {
                let mut total = start;
                for i in offsets.call(segment)..offsets.call(segment + 1) {
                    total = op.call(total, at.call(i));
                }
                total
            });
            return segments.map(total, output);
        }
        let (first, len) = (offsets.get(0)?, offsets.get(count)? - offsets.get(0)?);
        let covered = domain.with_len(len);
        // The first element of each segment is marked with one more than the segment's number.
        covered.with_copy(op!(|_: usize| 0_usize), |marks| {
            let mark = op!(|segment: usize, _: ()| {
                let (from, to) = (offsets.call(segment), offsets.call(segment + 1));
                marks.call(from < to, from - first, segment + 1);
                output.call(segment, start);
            });
            segments.map(op!(|_: usize| ()), mark)?;
            let combine = op!(|a: (usize, T), b: (usize, T)| if b.0 > 0 {
                b
            } else {
                (a.0, op.call(a.1, b.1))
            });
            let emit = op!(|i: usize, _: (usize, T), (mark, total): (usize, T)| {
                if i + 1 == len || marks.call(i + 1) > 0 {
                    output.call(true, mark - 1, op.call(start, total));
                }
            });
            covered.scan(None, op!(|i: usize| (marks.call(i), at.call(first + i))), combine, emit)
        })
    })
}

/// Sorts each segment into its natural order. The offsets are as for [`reduce_segments`].
#[located]
pub fn sort_segments<P, T: Comparable>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    offsets: impl Input<P, Item: Integer>,
) -> Result<()> {
    let data = data.sink()?;
    data.domain().with_spare(op!(|_: usize| ()), |nothing| sort_records(data, nothing, offsets))
}

/// Does [`sort_segments`] on the keys, and moves each value with its key.
#[located]
pub fn sort_segments_by_key<P, K: Comparable, V: Datatype>(
    keys: &mut (impl Output<P, Item = K> + ?Sized),
    values: &mut (impl Output<P, Item = V> + ?Sized),
    offsets: impl Input<P, Item: Integer>,
) -> Result<()> {
    sort_records(keys.sink()?, values.sink()?, offsets)
}

/// Sorts all by key, and then by segment, which keeps the order of the keys.
fn sort_records<'a, 'b, P, K: Comparable, V: Datatype>(
    keys: impl Sink<'a, K>,
    values: impl Sink<'b, V>,
    offsets: impl Input<P, Item: Integer>,
) -> Result<()> {
    let domain = keys.domain().matching(&values.domain(), "the vector of values")?;
    with_offsets(domain, offsets, |domain, offsets, _| {
        let (first, end) = (offsets.get(0)?, offsets.get(offsets.len() - 1)?);
        let segment = bisect(offsets, offsets.len(), op!(|offset: usize, i: usize| offset <= i));
        let covered = domain.with_len(end - first);
        covered.with_copy(op!(|i: usize| keys.call(first + i)), |sorted| {
            covered.with_copy(
                op!(|i: usize| (segment.call(first + i), values.call(first + i))),
                |rest| {
                    with_records(sorted, rest, |records| records.sort())?;
                    covered.with_copy(op!(|i: usize| rest.call(i).0), |segments| {
                        covered.with_copy(op!(|i: usize| i), |order| {
                            with_records(segments, order, |records| records.sort())?;
                            let store = op!(|i: usize, from: usize| {
                                keys.call(first + i, sorted.call(from));
                                values.call(first + i, rest.call(from).1);
                            });
                            covered.map(order, store)
                        })
                    })
                },
            )
        })
    })
}

/// Lends `work` the domain, a checked copy of the offsets, and the length of the longest segment.
fn with_offsets<P>(
    domain: Domain,
    offsets: impl Input<P, Item: Integer>,
    work: impl FnOnce(&Domain, Cells<usize>, usize) -> Result<()>,
) -> Result<()> {
    let Sequence { domain: own, at } = offsets.open()?;
    let domain = domain.beside(&own)?;
    ensure!(
        own.len > 0,
        Length,
        "there must be one more offset than there are segments, but there is none"
    );
    let (len, to_index) = (domain.len, to_index());
    domain.with_len(own.len).with_copy(op!(|i: usize| to_index.call(at.call(i))), |offsets| {
        let length = op!(|i: usize| match offsets.call(i) {
            offset if offset > len || offset < offsets.call(i.max(1) - 1) => usize::MAX,
            offset => offset - offsets.call(i.max(1) - 1),
        });
        let longest = offsets.domain().fold(None, length, Max)?.unwrap_or(0);
        if longest == usize::MAX {
            let at = offsets
                .domain()
                .position(op!(|i: usize| length.call(i) == usize::MAX))?
                .unwrap_or(0);
            let found = offsets.get(at)? as isize;
            return Err(error!(
                InvalidInput,
                "offset {at} is {found}, but the offsets must rise from 0 to at most {len}"
            ));
        }
        work(&domain, offsets, longest)
    })
}
