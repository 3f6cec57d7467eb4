//! Variables, captures, and their fields and elements.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprUnary, Member, Path, UnOp};

use super::{Checker, bare};
use crate::op::model::{
    Assumption, Capture, Kind, Place, Projection, Root, Table, Value, Variable,
};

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
        let capture = self.mention(place, root);
        self.captures.push((capture, place.clone()));
        capture
    }

    pub(super) fn table(&mut self, place: &Expr, root: &Path) -> Table {
        self.may_run_deref(place, root);
        // A matrix may be a variable called `A`.
        let is_constant = root.get_ident().is_none_or(|name| {
            let name = name.unraw().to_string();
            name.len() > 1 && is_capitalised(root) && !name.contains(char::is_lowercase)
        });
        let table = Table { capture: self.mention(place, root), is_constant };
        self.tables.push((table, place.clone()));
        table
    }

    /// Notes a part of a constant, which is looked up anew each time.
    fn may_run_deref(&mut self, place: &Expr, root: &Path) -> bool {
        let is_constant = root.get_ident().is_none() || is_capitalised(root);
        let may_run = is_constant && !matches!(bare(place), Expr::Path(_));
        self.is_impure |= may_run;
        may_run
    }

    fn mention(&mut self, place: &Expr, root: &Path) -> Capture {
        let next = self.captured.len();
        let text = *self.captured.entry(place.to_token_stream().to_string()).or_insert(next);
        Capture { text, hygiene: root.segments[0].ident.span() }
    }

    /// Whether this is a variable that may be changed here, or a part of one.
    pub(super) fn is_changeable(&self, expr: &Expr) -> bool {
        match self.without_star(expr) {
            Expr::Field(it) => self.is_changeable(&it.base),
            Expr::Index(it) => self.is_changeable(&it.expr),
            Expr::Path(it) => self
                .variable(&it.path)
                .is_some_and(|it| it.mutability.is_some() && it.number > self.frozen),
            _ => false,
        }
    }

    /// `*it` is `it`, for a parameter that stands for a reference.
    fn without_star<'a>(&self, expr: &'a Expr) -> &'a Expr {
        match bare(expr) {
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr: inner, .. })
                if let Expr::Path(it) = bare(inner)
                    && let Some(variable) = self.variable(&it.path)
                    && self.references.contains(&variable.number) =>
            {
                bare(inner)
            }
            other => other,
        }
    }

    pub(super) fn read(&mut self, expr: &Expr) -> Value {
        if let Expr::Path(it) = expr
            && self
                .variable(&it.path)
                .is_some_and(|it| it.mutability.is_some() && self.references.contains(&it.number))
        {
            self.errors
                .add(expr, "an op has no references, so this would be a copy: write `*self`");
        }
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
        let expr = self.without_star(expr);
        let (root, slot, span) = match expr {
            _ if let Some(root) = self.outer_root(expr) => {
                if self.may_run_deref(expr, root) && root.get_ident().is_some() {
                    self.assumptions.push(Assumption::Shareable(root.clone()));
                }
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
            Expr::Index(indexed) if let Some(root) = self.outer_root(&indexed.expr) => {
                let (table, element) = (self.table(&indexed.expr, root), self.slot());
                (Root::Element(table, self.value(&indexed.index), element), element, expr.span())
            }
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
