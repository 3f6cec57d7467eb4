//! The C twins of Rust types in a generated program, with the functions that ops call on them.

use std::collections::HashMap;
use std::fmt::Write;

use crate::datatype::c::Dialect;
use crate::datatype::{Layout, Scalar, Shape};

/// An array of more bytes belongs in memory, where a compiler might try to keep it in registers.
const LARGE: usize = 512;

#[derive(Default)]
pub(super) struct Types {
    pub declarations: String,
    pub has_packed: bool,
    scalars: Vec<Scalar>,
    compounds: HashMap<&'static Layout, String>,
}

impl Dialect for Types {
    fn implied_padding(&self, declaration: &str) -> String {
        format!("    IMPLIED_PADDING({})\n", declaration.trim())
    }

    fn leading_byte(&self, declaration: &str, is_packed: bool) -> String {
        format!("LEADING_{}BYTE({declaration})", if is_packed { "PACKED_" } else { "" })
    }

    fn ending(&mut self, name: &str, layout: &Layout, is_packed: bool) -> String {
        self.has_packed |= is_packed;
        let is_large = matches!(layout.shape, Shape::Array { .. }) && layout.size > LARGE;
        if is_large { format!("    LARGE_ARRAY({name})\n") } else { String::new() }
    }

    fn scalar(&mut self, scalar: Scalar) -> String {
        let scalar = if scalar == Scalar::Char { Scalar::U32 } else { scalar };
        let name = match scalar {
            Scalar::Bool => "b8".to_owned(),
            _ => format!("{scalar:?}").to_lowercase(),
        };
        if !self.scalars.contains(&scalar) {
            self.scalars.push(scalar);
            let _ =
                writeln!(self.declarations, "DECLARE_{name}\n#define if_data_{name}(yes, no) yes");
        }
        name
    }

    fn field(&self, name: &str) -> String {
        format!("field_{name}")
    }

    /// Arrays are structs too, so that they can be assigned and returned.
    fn variable(&mut self, layout: &'static Layout, name: &str) -> String {
        format!("{} {name}", self.name(layout))
    }
}

impl Types {
    pub fn has_double(&self) -> bool {
        self.scalars.contains(&Scalar::F64)
    }

    /// Declares a type, unless it is known.
    pub fn name(&mut self, layout: &'static Layout) -> String {
        if let (Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. }, true) =
            (&layout.shape, layout.dense)
        {
            return self.scalar(*scalar);
        }
        if let Some(known) = self.compounds.get(layout) {
            return known.clone();
        }
        let name = format!("type{}", self.compounds.len());
        self.compounds.insert(layout, name.clone());

        let mut text = self.structure(&name, layout);
        let choice = if layout.size > 0 { "yes" } else { "no" };
        let _ = writeln!(text, "#define if_data_{name}(yes, no) {choice}");
        let elements =
            if matches!(layout.shape, Shape::Array { .. }) { "at" } else { "field_0.at" };
        let _ = writeln!(text, "#define elements_{name} {elements}");
        for order in ["partial_order", "total_order"] {
            let steps = self.each_scalar(layout, "", &mut |_, ty, path| {
                format!("if ((order = {order}_{ty}(a{path}, b{path}))) return order; ")
            });
            let _ = writeln!(
                text,
                "FUNCTION int {order}_{name}({name} a, {name} b) {{ int order; {steps}return 0; }}"
            );
        }
        let _ = writeln!(self.declarations, "{text}COMPARISONS({name})");
        name
    }

    /// `a as to`, in C.
    pub fn cast(&mut self, from: &Layout, to: &'static Layout) -> String {
        let to = self.name(to);
        let (Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. }) = from.shape else {
            return format!("({to}){:#x}UL", from.sole_discriminant as u64);
        };
        let number = if from.dense { "(a)" } else { "(a).value" };
        match scalar {
            Scalar::I128 | Scalar::U128 => format!("({to}){number}.low"),
            _ => format!("CAST({}, {to}, {number})", self.scalar(scalar)),
        }
    }

    /// Joins the statements that `each` makes of the kind, the type and the path of each scalar
    /// under `path`, in declaration order.
    pub fn each_scalar(
        &mut self,
        layout: &Layout,
        path: &str,
        each: &mut dyn FnMut(Scalar, &str, &str) -> String,
    ) -> String {
        match layout.shape {
            _ if layout.size == 0 => String::new(),
            Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. } => {
                let member = if layout.dense { "" } else { ".value" };
                each(scalar, &self.scalar(scalar), &format!("{path}{member}"))
            }
            Shape::Array { element, len } => {
                let i = format!("i{}_", path.len());
                let body = self.each_scalar(element, &format!("{path}.at[{i}]"), each);
                let hint = if layout.size > LARGE { "LONG_LOOP " } else { "" };
                format!("{hint}for (u64 {i} = 0; {i} < {len}; {i}++) {{ {body}}} ")
            }
            Shape::Struct(fields) => {
                let statements = fields.iter().map(|field| {
                    let path = format!("{path}.{}", self.field(field.name));
                    self.each_scalar(field.layout, &path, each)
                });
                statements.collect()
            }
        }
    }
}
