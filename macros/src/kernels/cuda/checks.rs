//! Assertions that NVRTC sees the parameters and layouts that clang did.
//!
//! They reach each type from its kernel or variable, since not every type can be named.

use std::fmt::Write;

use clang::{Accessibility, Type, TypeKind};

use super::symbols::{Symbol, parameter_types};
use crate::kernels::source::spelling::unqualified;

pub fn checks(kernels: &[Symbol], variables: &[Symbol]) -> String {
    let mut checker = Checker::default();
    for Symbol { entity, address, name } in kernels {
        let (types, kernel) = (parameter_types(*entity), format!("decltype({address})"));
        checker.subject.clone_from(name);
        checker.assert(&format!("hetero_count(({kernel})0) == {}", types.len()));
        for (index, ty) in types.into_iter().enumerate() {
            checker.check(&format!("hetero_parameter<{kernel}, {index}>::hetero_type"), ty);
        }
    }
    for Symbol { entity, address, name } in variables {
        checker.subject.clone_from(name);
        if let Some(ty) = entity.get_type() {
            checker.check(&format!("hetero_element<decltype({address})>::hetero_type"), ty);
        }
    }
    format!("\n#line 1 \"hetero's checks\"\n{}{}", include_str!("headers/checks.cuh"), checker.text)
}

#[derive(Default)]
struct Checker<'tu> {
    text: String,
    /// The kernel or variable that is being checked.
    subject: String,
    /// The types that have been checked. Each is `hetero_` and its index.
    known: Vec<Type<'tu>>,
}

impl<'tu> Checker<'tu> {
    fn assert(&mut self, condition: &str) {
        let _ = writeln!(self.text, "static_assert({condition}, \"in `{}`\");", self.subject);
    }

    /// Checks that what NVRTC takes `found` for is like `ty`.
    fn check(&mut self, found: &str, ty: Type<'tu>) {
        let ty = ty.get_canonical_type();
        if let Some(index) = self.known.iter().position(|it| *it == ty) {
            return self.assert(&format!("hetero_same<{found}, hetero_{index}>"));
        }
        let name = format!("hetero_{}", self.known.len());
        self.known.push(ty);
        let _ = writeln!(self.text, "typedef {found} {name};");
        let inner = format!("hetero_element<{name}>::hetero_type");
        if let (Ok(size), Ok(align)) = (ty.get_sizeof(), ty.get_alignof()) {
            self.assert(&format!("sizeof({name}) == {size} && alignof({name}) == {align}"));
        }
        match ty.get_kind() {
            TypeKind::Enum => {}
            TypeKind::Pointer => ty.get_pointee_type().into_iter().for_each(|pointee| {
                let is_const = pointee.is_const_qualified();
                self.assert(&format!("hetero_same<{inner}, const {inner}> == {is_const}"));
                self.check(&inner, pointee);
            }),
            TypeKind::ConstantArray => {
                ty.get_element_type().into_iter().for_each(|it| self.check_unqualified(&inner, it));
            }
            TypeKind::Record => self.check_fields(&name, ty),
            _ => self.assert(&format!(
                "hetero_same<const volatile {name}, const volatile {}>",
                unqualified(ty)
            )),
        }
    }

    /// clang keeps the qualifiers of elements with their array.
    fn check_unqualified(&mut self, found: &str, ty: Type<'tu>) {
        self.check(&format!("hetero_plain<{found}>::hetero_type"), ty);
    }

    fn check_fields(&mut self, name: &str, ty: Type<'tu>) {
        let fields = ty.get_fields().unwrap_or_default().into_iter();
        let is_open = |it: &clang::Entity| {
            it.get_accessibility() == Some(Accessibility::Public) && !it.is_bit_field()
        };
        for field in fields.filter(is_open) {
            if let (Some(member), Some(ty), Ok(bits)) =
                (field.get_name(), field.get_type(), field.get_offset_of_field())
                && !member.contains(' ')
            {
                let _ = writeln!(self.text, "#undef {member}");
                self.assert(&format!("offsetof({name}, {member}) == {}", bits / 8));
                self.check(&format!("decltype({name}::{member})"), ty);
            }
        }
    }
}
