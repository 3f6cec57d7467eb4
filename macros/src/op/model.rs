//! An op that holds only what a device can run, with each of its names resolved.
//!
//! What a user writes as a row, such as `a + b + c` or `else if`, is a list here and not a tree, so
//! that no compiler meets nesting as deep as the row is long.

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Lifetime, Member, Pat, Path, PathArguments, RangeLimits, Token, Type};

pub struct Function {
    pub parameters: Vec<Parameter>,
    pub output: Option<Type>,
    pub result: Slot,
    pub body: Expr,
    /// The slots that are in no group.
    pub slots: Vec<Slot>,
    pub groups: Vec<Group>,
    /// One for each mention of something from outside, which is copied when the op is made.
    pub captures: Vec<(Capture, syn::Expr)>,
    /// The same for what it indexes.
    pub tables: Vec<(Table, syn::Expr)>,
    /// The device functions that it calls, without their generic arguments.
    pub callees: Vec<Path>,
    pub assumptions: Vec<Assumption>,
    /// Whether it may run a `Deref` of the user's, which can give another value each time.
    pub is_impure: bool,
}

/// A type for rustc to infer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(pub usize);

/// The slots of some statements in a row, which are declared just before those.
///
/// rustc looks at each type that it has yet to infer after each expression, so declaring all slots
/// at the start would take time in the square of the op's length.
#[derive(Clone)]
pub struct Group {
    /// The slot of the tuple of them.
    pub whole: Slot,
    pub parts: Vec<Slot>,
}

pub struct Parameter {
    pub pattern: Pattern,
    pub ty: Option<Type>,
    pub slot: Slot,
    pub span: Span,
}

/// Inside a user's macro, one name can be two variables, and only rustc can tell. So names made
/// from a capture take their text from the mention's text, and their hygiene from its variable.
#[derive(Clone, Copy)]
pub struct Capture {
    pub text: usize,
    pub hygiene: Span,
}

/// Something from outside that is indexed, or asked its length.
#[derive(Clone, Copy)]
pub struct Table {
    pub capture: Capture,
    /// An array that is a variable is copied, but one that is a constant need not be.
    pub is_constant: bool,
}

/// What some tokens were taken to mean, where Rust could give them another meaning.
pub enum Assumption {
    /// These fields, each in the one before, are reached without `Deref`.
    OwnFields(Slot, Vec<Member>),
    /// The callee of this number is what the path names in this place too.
    DeviceFunction {
        callee: usize,
        path: Path,
        arguments: Slot,
        result: Slot,
    },
    TupleStruct(Path, Slot),
    /// The function does not take `&mut self`.
    LeavesAlone(Named),
    /// Threads can share this value, whose `Deref` they may run.
    Shareable(Path),
    /// A path such as `f32::sqrt` names the function of that type, and not one of a module.
    NumberFunction {
        ty: Ident,
        name: Ident,
        arguments: Vec<Slot>,
        result: Slot,
    },
    /// No trait takes the call of a method whose receiver is a reference: `len` or `total_cmp`.
    InherentMethod(Ident, Slot),
}

/// An expression, which need not give a value.
pub enum Expr {
    Value(Value),
    Block(Block),
    If { branches: Vec<(Value, Block)>, otherwise: Option<Block> },
    Match(Value, Vec<Arm>),
    Loop { label: Option<Lifetime>, repetition: Repetition, body: Block },
    Break(Jump, Option<Value>),
    Continue(Jump),
    Return(Span, Option<Box<Expr>>),
    Assign { place: Place, operator: Option<Operator>, value: Value, span: Span },
    Panic { message: String, span: Span },
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
    pub span: Span,
}

pub enum Statement {
    Let {
        pattern: Pattern,
        ty: Option<Type>,
        value: Value,
        span: Span,
    },
    /// A `let` without a value.
    Declare(Variable, Option<Type>),
    Expr(Expr),
    Slots(Group),
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Value>,
    pub body: Expr,
}

pub struct Jump {
    pub label: Option<Lifetime>,
    pub span: Span,
}

pub enum Repetition {
    Forever,
    While(Value),
    For { pattern: Pattern, item: Slot, items: Box<Items> },
}

pub enum Items {
    Array(Value),
    Range { start: Value, limits: RangeLimits, end: Value },
    Reversed(Box<Items>),
    StepBy(Box<Items>, Value),
}

pub struct Value {
    pub kind: Kind,
    pub slot: Slot,
    pub span: Span,
}

pub enum Kind {
    /// Something that the host evaluates, and that becomes part of the C text.
    Constant(TokenStream),
    Read(Box<Place>),
    Len(Box<Place>),
    Count(Table),
    /// Each step takes the result of the one before.
    Chain(Box<Value>, Vec<Step>),
    /// With the slot of the tuple of the arguments.
    Call(Callee, Slot, Vec<Value>),
    /// An associated function of the type at the path.
    Associated(Path, Named, Vec<Value>),
    /// A method of a place that it may change.
    Update(Box<Place>, Named, Vec<Value>),
    Tuple(Vec<Value>),
    Array(Vec<Value>),
    Repeat(Box<Value>, Box<syn::Expr>),
    Struct {
        path: Path,
        fields: Vec<(Member, Value)>,
        rest: Option<Box<Value>>,
    },
    Flow(Box<Expr>),
}

pub struct Step {
    pub action: Action,
    pub slot: Slot,
    pub span: Span,
}

pub enum Action {
    /// With its second operand, if it has one.
    Operator(Operator, Option<Value>),
    And(Value),
    Or(Value),
    Method(Named, Vec<Value>),
    As(Box<Type>),
    /// `from` or `into`, which is the function `from` of the result's type.
    Convert(Named),
    FromBits(Ident),
}

/// A method or an associated function, which rustc finds by its type and arguments.
#[derive(Clone)]
pub struct Named {
    pub name: Ident,
    pub owner: Slot,
    /// The tuple of them, which starts with any receiver.
    pub arguments: Slot,
}

/// The name of an operator's function, on the host and in C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operator(pub &'static str);

impl Operator {
    pub fn divides(self) -> bool {
        matches!(self.0.trim_end_matches("_assign"), "div" | "rem")
    }

    pub fn shifts(self) -> bool {
        self.0.starts_with("sh")
    }

    pub fn compares(self) -> bool {
        matches!(self.0, "eq" | "ne" | "lt" | "le" | "gt" | "ge")
    }
}

pub enum Callee {
    /// The callee of this number, with its generic arguments.
    DeviceFunction(usize, PathArguments, Span),
    Op(Capture),
}

/// Somewhere that holds a value.
pub struct Place {
    pub root: Root,
    pub projections: Vec<Projection>,
    pub slot: Slot,
    pub span: Span,
}

pub enum Root {
    /// The variable of this number, by the name that this mention has.
    Variable(usize, Ident),
    Capture(Capture),
    Constant(TokenStream),
    Temporary(Value),
    /// With the slot of the element.
    Element(Table, Value, Slot),
}

pub enum Projection {
    Field(Member),
    Index { array: Slot, element: Slot, index: Value },
}

#[derive(Clone)]
pub struct Variable {
    pub number: usize,
    pub name: Ident,
    pub mutability: Option<Token![mut]>,
    pub slot: Slot,
}

pub enum Pattern {
    Wild,
    /// With the pattern after its `@`.
    Variable(Variable, Option<Box<Pattern>>),
    Tuple(Vec<Pattern>),
    Array(Vec<Pattern>),
    TupleStruct(Path, Vec<Pattern>),
    Struct {
        path: Path,
        fields: Vec<(Member, Pattern)>,
        has_rest: bool,
    },
    /// A pattern that binds nothing. It matches if all comparisons of any one case hold.
    Test {
        written: Box<Pat>,
        slot: Slot,
        cases: Vec<Vec<(Operator, TokenStream)>>,
    },
}
