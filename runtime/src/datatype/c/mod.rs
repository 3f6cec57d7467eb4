//! C declarations whose layout is that of a Rust type, whatever its `repr`.

#[cfg(feature = "mpi")]
pub(crate) mod header;

use std::fmt::Write;

use super::{Field, Layout};

/// A member of a C struct: its declaration, and how C aligns it when left alone.
pub(crate) struct Member {
    pub declaration: String,
    pub size: usize,
    pub align: usize,
}

impl Member {
    pub fn new(declaration: String, layout: &Layout) -> Self {
        Self { declaration, size: layout.size, align: layout.align }
    }
}

/// The fields that take up room, in the order that they have in memory.
pub(crate) fn in_memory_order(fields: &[Field]) -> Vec<&Field> {
    let mut stored: Vec<_> = fields.iter().filter(|field| field.layout.packed_size > 0).collect();
    stored.sort_by_key(|field| field.offset);
    stored
}

/// Writes `typedef struct { ... } name;`, with only the padding and attributes that C needs to
/// arrive at `layout`. Each member comes with its offset.
pub(crate) fn structure(name: &str, layout: &Layout, members: &[(usize, Member)]) -> String {
    let packed = members
        .iter()
        .any(|(offset, member)| member.align > layout.align || offset % member.align != 0);
    let align_of = |member: &Member| if packed { 1 } else { member.align };

    let mut body = String::new();
    let mut end = 0_usize;
    let pad = |body: &mut String, end: usize, align: usize, next: usize| {
        if end.next_multiple_of(align) != next {
            let _ = writeln!(body, "    char hetero_padding_{end}[{}];", next - end);
        }
    };
    for (offset, member) in members {
        pad(&mut body, end, align_of(member), *offset);
        let _ = writeln!(body, "    {};", member.declaration);
        end = offset + member.size;
    }
    pad(&mut body, end, layout.align, layout.size);

    let mut attributes = String::new();
    if packed {
        attributes += "__attribute__((packed)) ";
    }
    if members.iter().all(|(_, member)| align_of(member) < layout.align) {
        let _ = write!(attributes, "__attribute__((aligned({}))) ", layout.align);
    }
    format!("typedef struct {attributes}{name} {{\n{body}}} {name};\n")
}
