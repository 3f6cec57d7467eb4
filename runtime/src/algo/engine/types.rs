//! OpenCL C twins of Rust types, with the functions that ops call on them.

use std::fmt::Write;

use crate::datatype::c::{self as declare, Member};
use crate::datatype::{Layout, Scalar, Shape};

#[derive(Default)]
pub(super) struct Types {
    pub declarations: String,
    scalars: Vec<String>,
    /// One type can have several layouts at different addresses, so these go by their definitions.
    compounds: Vec<String>,
}

impl Types {
    pub fn has_double(&self) -> bool {
        self.scalars.iter().any(|name| name == "f64")
    }

    /// Declares a type, unless it is known.
    pub fn name(&mut self, layout: &'static Layout) -> String {
        let members = match layout.shape {
            Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. } if layout.dense => {
                return self.scalar(scalar);
            }
            Shape::Scalar(tag) | Shape::Enum { tag, .. } => {
                let declaration = format!("{} tag", self.scalar(tag));
                vec![(0, Member { declaration, size: tag.size(), align: tag.size() })]
            }
            Shape::Array { element, len } => {
                let declaration = format!("{} at[{len}]", self.name(element));
                vec![(0, Member { declaration, size: element.size * len, align: element.align })]
            }
            Shape::Struct(fields) => {
                let mut fields = Vec::from_iter(fields);
                fields.sort_by_key(|field| (field.offset, field.layout.size));
                let member = |field: &crate::datatype::Field| {
                    let declaration = format!("{} field_{}", self.name(field.layout), field.name);
                    (field.offset, Member::new(declaration, field.layout))
                };
                fields.into_iter().map(member).collect()
            }
        };
        let [partial, total] = ["partial", "total"].map(|kind| {
            let steps = self.each_scalar(layout, &|ty, path| {
                format!("if ((order = {kind}_order_{ty}(a{path}, b{path}))) return order;\n")
            });
            format!("FUNCTION int {kind}_order_$($ a, $ b) {{\nint order;\n{steps}return 0;\n}}\n")
        });
        let definition =
            declare::structure("$", layout, &members) + &partial + &total + "COMPARISONS($)\n";
        let known = self.compounds.iter().position(|known| *known == definition);
        let name = format!("type{}", known.unwrap_or(self.compounds.len()));
        if known.is_none() {
            self.declarations += &definition.replace('$', &name);
            self.compounds.push(definition);
        }
        name
    }

    fn scalar(&mut self, scalar: Scalar) -> String {
        let name = match scalar {
            Scalar::Bool => "b8".to_owned(),
            Scalar::Char => "u32".to_owned(),
            _ => format!("{scalar:?}").to_lowercase(),
        };
        if !self.scalars.contains(&name) {
            let _ = writeln!(self.declarations, "DECLARE_{name}");
            self.scalars.push(name.clone());
        }
        name
    }

    /// Joins the statements that `each` makes of the type and path of each scalar, in declaration order.
    pub fn each_scalar(&mut self, layout: &Layout, each: &dyn Fn(&str, &str) -> String) -> String {
        self.walk(layout, "", each)
    }

    fn walk(&mut self, layout: &Layout, path: &str, each: &dyn Fn(&str, &str) -> String) -> String {
        match layout.shape {
            Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. } => each(
                &self.scalar(scalar),
                &format!("{path}{}", if layout.dense { "" } else { ".tag" }),
            ),
            Shape::Array { element, len } => {
                let i = format!("i{}_", path.len());
                let body = self.walk(element, &format!("{path}.at[{i}]"), each);
                format!("for (u64 {i} = 0; {i} < {len}; {i}++) {{\n{body}}}\n")
            }
            Shape::Struct(fields) => fields
                .iter()
                .map(|field| self.walk(field.layout, &format!("{path}.field_{}", field.name), each))
                .collect(),
        }
    }
}
