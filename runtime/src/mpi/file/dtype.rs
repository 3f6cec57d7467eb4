//! A datatype as NumPy describes it, and how a file's items become packed elements of it.

use std::collections::HashMap;

use super::literal::Literal;
use crate::Datatype;
use crate::datatype::{Layout, Scalar, Shape};
use crate::vector::Half;

const NATIVE: char = if cfg!(target_endian = "big") { '>' } else { '<' };

/// The `descr` of a packed element, and the axes that it adds if it is an array.
pub fn describe(layout: &'static Layout) -> (String, Vec<usize>) {
    let code = |code: &str| (format!("'{NATIVE}{code}'"), Vec::new());
    match layout.shape {
        _ if layout == Half::LAYOUT => code("f2"),
        Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. } => code(&match scalar {
            Scalar::Bool => "b1".into(),
            Scalar::Char => "U1".into(),
            Scalar::I128 | Scalar::U128 => "S16".into(),
            _ => format!("{}{}", format!("{scalar:?}")[..1].to_lowercase(), scalar.size()),
        }),
        Shape::Array { element, len } => {
            let (descr, shape) = describe(element);
            (descr, [vec![len], shape].concat())
        }
        Shape::Struct([only]) if only.name == "0" => describe(only.layout),
        Shape::Struct([re, _])
            if (layout.type_name)().starts_with("num_complex::")
                && describe(re.layout).0.contains('f') =>
        {
            code(&format!("c{}", layout.packed_size))
        }
        Shape::Struct(fields) => {
            let fields = fields.iter().filter(|it| it.layout.packed_size > 0).map(|field| {
                let (descr, shape) = describe(field.layout);
                let prefix =
                    if field.name.starts_with(|it: char| it.is_ascii_digit()) { "f" } else { "" };
                let shape =
                    if shape.is_empty() { String::new() } else { format!(", {}", tuple(&shape)) };
                format!("('{prefix}{}', {descr}{shape})", field.name)
            });
            (format!("[{}]", Vec::from_iter(fields).join(", ")), Vec::new())
        }
    }
}

pub fn tuple(shape: &[usize]) -> String {
    format!("({})", String::from_iter(shape.iter().map(|len| format!("{len}, "))).trim_end())
}

/// One number of an item.
#[derive(Clone, Copy, PartialEq)]
struct Leaf {
    offset: usize,
    kind: char,
    size: usize,
    is_swapped: bool,
}

/// The numbers of an item by their paths, and its size.
#[derive(Default)]
struct Item {
    leaves: HashMap<String, Leaf>,
    size: usize,
}

impl Item {
    /// Gives up after `budget` steps, since a damaged file may describe any number.
    fn add(
        &mut self,
        descr: &Literal,
        shape: &[usize],
        path: &str,
        budget: &mut usize,
    ) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        match (descr, shape) {
            (_, [len, inner @ ..]) => (0..*len)
                .try_for_each(|at| self.add(descr, inner, &format!("{path}[{at}]"), budget)),
            (Literal::List(fields), _) => fields.iter().try_for_each(|field| {
                let Literal::List(parts) = field else { return None };
                let [Literal::Text(name), descr, shape @ ..] = &parts[..] else { return None };
                let shape = shape.first().map_or(Some(Vec::new()), Literal::shape)?;
                self.add(descr, &shape, &format!("{path}.{name}"), budget)
            }),
            (Literal::Text(code), _) => {
                let mut letters = code.chars();
                let (order, kind, size) =
                    (letters.next()?, letters.next()?, letters.as_str().parse::<usize>().ok()?);
                let (offset, size) =
                    (self.size, size.checked_mul(if kind == 'U' { 4 } else { 1 })?);
                self.size = offset.checked_add(size)?;
                let is_swapped =
                    matches!(order, '<' | '>') && order != NATIVE && size > 1 && kind != 'S';
                // NumPy writes padding as fields without a name.
                if kind != 'V' || !path.ends_with('.') {
                    self.leaves.insert(path.into(), Leaf { offset, kind, size, is_swapped });
                }
                Some(())
            }
            (Literal::Word(_), _) => None,
        }
    }
}

/// How to make packed elements of a file's, which may have padding, another order of fields, or the
/// other order of bytes.
pub struct Conversion {
    /// That of an element in the file.
    pub size: usize,
    packed_size: usize,
    /// Each number in the file, and its place in the packed element. None if nothing moves.
    moves: Vec<(Leaf, usize)>,
}

impl Conversion {
    /// `None` if the file's `descr` is that of another type.
    pub fn new(theirs: &Literal, layout: &'static Layout) -> Option<Self> {
        let ((descr, shape), [mut from, mut to]) = (describe(layout), <[Item; 2]>::default());
        let mut budget = usize::MAX;
        to.add(&Literal::parse(&descr)?, &shape, "", &mut budget)?;
        from.add(theirs, &shape, "", &mut (4 * (usize::MAX - budget) + 100))?;
        let pair = |(path, ours): (&String, &Leaf)| {
            let theirs =
                from.leaves.get(path).filter(|it| (it.kind, it.size) == (ours.kind, ours.size))?;
            Some((*theirs, ours.offset))
        };
        let mut moves: Vec<_> = to.leaves.iter().map(pair).collect::<Option<_>>()?;
        let is_alike = from.leaves.len() == moves.len() && from.size <= 16 * to.size + 4096;
        if from.size == to.size && from.leaves == to.leaves {
            moves.clear();
        }
        is_alike.then_some(Self { size: from.size, packed_size: to.size, moves })
    }

    /// The packed elements, which are in `spare` unless nothing has to move.
    pub fn apply<'a>(&self, read: &'a [u8], spare: &'a mut Vec<u8>) -> &'a [u8] {
        if self.moves.is_empty() {
            return read;
        }
        spare.resize(read.len() / self.size * self.packed_size, 0);
        for (from, to) in read.chunks(self.size).zip(spare.chunks_mut(self.packed_size)) {
            for &(Leaf { offset, kind, size, is_swapped }, place) in &self.moves {
                let to = &mut to[place..][..size];
                to.copy_from_slice(&from[offset..][..size]);
                if is_swapped {
                    to.chunks_mut(if kind == 'c' { size / 2 } else { size })
                        .for_each(<[u8]>::reverse);
                }
            }
        }
        spare
    }
}
