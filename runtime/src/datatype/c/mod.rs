//! C declarations whose layout is that of a Rust type, whatever its `repr`.
//!
//! The header for ranks in C and the programs of algorithms are both written by this, each in its
//! dialect. `#[kernels]` cannot use it: clang needs that text while the macro expands, before rustc
//! has laid out any type.

#[cfg(feature = "mpi")]
pub(crate) mod header;

use std::fmt::Write;

use super::{Layout, Scalar, Shape};

/// How one reader of C wants things named.
pub(crate) trait Dialect {
    fn scalar(&mut self, scalar: Scalar) -> String;

    fn field(&self, name: &str) -> String;

    /// `name` as a `layout`, such as `double name[3]`. The types that this needs get declared.
    fn variable(&mut self, layout: &'static Layout, name: &str) -> String;

    /// What stands for the `declaration` of padding that C would add by itself.
    fn implied_padding(&self, _declaration: &str) -> String {
        String::new()
    }

    /// What stands for the `declaration` of a first member of one byte.
    fn leading_byte(&self, declaration: &str, _is_packed: bool) -> String {
        declaration.into()
    }

    /// What follows the members of the struct `name`.
    fn ending(&mut self, _name: &str, _layout: &Layout, _is_packed: bool) -> String {
        String::new()
    }

    /// The struct `name`. An array in it is `at`, and an enum's integer is `value`.
    fn structure(&mut self, name: &str, layout: &'static Layout) -> String {
        let member = |offset, declaration, of: &Layout| Member {
            declaration,
            offset,
            size: of.size,
            align: of.align,
        };
        let members = match layout.shape {
            Shape::Array { element, len } if element.size > 0 => {
                // An empty array is never in memory, but code that indexes it must compile.
                let declaration = self.variable(element, &format!("at[{}]", len.max(1)));
                vec![member(0, declaration, layout)]
            }
            Shape::Scalar(tag) | Shape::Enum { tag, .. } => {
                let declaration = format!("{} value", self.scalar(tag));
                vec![Member { declaration, offset: 0, size: tag.size(), align: tag.size() }]
            }
            Shape::Struct(fields) if layout.size > 0 => {
                let mut fields = Vec::from_iter(fields.iter().filter(|it| it.layout.size > 0));
                fields.sort_by_key(|field| field.offset);
                let declare = |field: &super::Field| {
                    let name = self.field(field.name);
                    member(field.offset, self.variable(field.layout, &name), field.layout)
                };
                fields.into_iter().map(declare).collect()
            }
            // C has no empty structs, and drivers that allow them get them wrong.
            _ => return format!("typedef struct {name} {{ char unused; }} {name};\n"),
        };
        lay_out(self, name, layout, &members)
    }
}

struct Member {
    declaration: String,
    offset: usize,
    size: usize,
    /// How C aligns it when left alone.
    align: usize,
}

/// Adds only the padding and attributes that C needs to arrive at `layout`.
fn lay_out(
    dialect: &mut (impl Dialect + ?Sized),
    name: &str,
    layout: &Layout,
    members: &[Member],
) -> String {
    let packed = members.iter().any(|it| it.align > layout.align || it.offset % it.align != 0);
    let align_of = |member: &Member| if packed { 1 } else { member.align };

    let mut body = String::new();
    let mut end = 0_usize;
    let pad = |body: &mut String, end: usize, align: usize, next: usize| {
        let declaration = format!("    char hetero_padding_{end}[{}];\n", next - end);
        if end.next_multiple_of(align) != next {
            *body += &declaration;
        } else if end != next {
            *body += &dialect.implied_padding(&declaration);
        }
    };
    for member in members {
        pad(&mut body, end, align_of(member), member.offset);
        let declaration = match (member.offset, member.size) {
            (0, 1) => &dialect.leading_byte(&member.declaration, packed),
            _ => &member.declaration,
        };
        let _ = writeln!(body, "    {declaration};");
        end = member.offset + member.size;
    }
    pad(&mut body, end, layout.align, layout.size);
    body += &dialect.ending(name, layout, packed);

    let mut attributes = String::new();
    if packed {
        attributes += "__attribute__((packed)) ";
    }
    if members.iter().all(|member| align_of(member) < layout.align) {
        let _ = write!(attributes, "__attribute__((aligned({}))) ", layout.align);
    }
    format!("typedef struct {attributes}{name} {{\n{body}}} {name};\n")
}
