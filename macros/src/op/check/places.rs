//! Variables, captures, and their fields and elements.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Member, Path, UnOp};

use super::{Checker, bare};
use crate::op::model::{Assumption, Capture, Kind, Place, Projection, Root, Value, Variable};

/// Whether a path is written like a constant, a variant or a type.
pub fn is_capitalised(path: &Path) -> bool {
    let last = path.segments.last().map(|segment| segment.ident.unraw().to_string());
    last.is_some_and(|name| name.trim_start_matches('_').starts_with(char::is_uppercase))
}

impl Checker {
    /// Goes by the name's text. The expansion has rustc confirm that hygiene agrees.
    pub(super) fn variable(&self, path: &Path) -> Option<&Variable> {
        let name = path.get_ident()?.unraw().to_string();
        self.scope.iter().rfind(|(known, _)| *known == name).map(|(_, variable)| variable)
    }

    /// The path under any fields and dereferences, if it is declared outside of the op.
    pub(super) fn outer_root<'a>(&self, expr: &'a Expr) -> Option<&'a Path> {
        match bare(expr) {
            Expr::Path(path) => Some(&path.path).filter(|path| self.variable(path).is_none()),
            Expr::Field(field) => self.outer_root(&field.base),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.outer_root(&unary.expr)
            }
            _ => None,
        }
    }

    /// As with a closure, only the field that is used is captured.
    pub(super) fn capture(&mut self, place: &Expr, root: &Path) -> Capture {
        let next = self.captured.len();
        let text = *self.captured.entry(place.to_token_stream().to_string()).or_insert(next);
        let capture = Capture { text, hygiene: root.segments[0].ident.span() };
        self.captures.push((capture, place.clone()));
        capture
    }

    pub(super) fn read(&mut self, expr: &Expr) -> Value {
        match self.place(expr) {
            Place { root: Root::Constant(tokens), projections, slot, span }
                if projections.is_empty() =>
            {
                Value { kind: Kind::Constant(tokens), slot, span }
            }
            place => Value { slot: place.slot, span: place.span, kind: Kind::Read(place.into()) },
        }
    }

    pub(super) fn target(&mut self, expr: &Expr) -> Place {
        let place = self.place(expr);
        let problem = match place.root {
            Root::Variable(number, _) if number > self.frozen => return place,
            Root::Variable(..) => "a guard after `|` may run several times: assign in the arm",
            _ => "an op can assign only to one of its own variables: return the new value",
        };
        self.errors.add(expr, problem);
        place
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let expr = bare(expr);
        let (root, slot, span) = match expr {
            _ if let Some(root) = self.outer_root(expr) => {
                let root = match root.get_ident().is_none() || is_capitalised(root) {
                    true => Root::Constant(expr.to_token_stream()),
                    false => Root::Capture(self.capture(expr, root)),
                };
                (root, self.slot(), expr.span())
            }
            Expr::Path(it) if let Some(variable) = self.variable(&it.path) => {
                let name = &it.path.segments[0].ident;
                (Root::Variable(variable.number, name.clone()), variable.slot, name.span())
            }
            Expr::Field(_) => return self.fields(expr),
            Expr::Index(indexed) => {
                let (mut place, index) = (self.place(&indexed.expr), self.value(&indexed.index));
                let (array, element) = (place.slot, self.slot());
                place.projections.push(Projection::Index { array, element, index });
                return Place { slot: element, ..place };
            }
            _ => {
                let value = match expr {
                    Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                        self.refuse(expr, "an op has no references: remove the `*`")
                    }
                    _ => self.value(expr),
                };
                let (slot, span) = (value.slot, value.span);
                (Root::Temporary(value), slot, span)
            }
        };
        Place { root, projections: Vec::new(), slot, span }
    }

    /// A row of fields, such as `.position.x`.
    fn fields(&mut self, mut expr: &Expr) -> Place {
        let mut members: Vec<Member> = Vec::new();
        while let Expr::Field(field) = bare(expr) {
            members.insert(0, field.member.clone());
            expr = &field.base;
        }
        let mut place = self.place(expr);
        if self.assumed_fields.insert((place.slot, members.clone())) {
            self.assumptions.push(Assumption::OwnFields(place.slot, members.clone()));
        }
        place.projections.extend(members.into_iter().map(Projection::Field));
        Place { slot: self.slot(), ..place }
    }
}
