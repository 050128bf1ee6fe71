//! One rule, after its alternatives have been expanded.

use num_bigint::BigInt;

use crate::ir::Span;

/// `pattern && condition => @block result`
pub struct Rule {
    pub pattern: Operation,
    pub condition: Option<Expr>,
    pub block: Option<Expr>,
    pub result: Term,
}

pub enum Term {
    Operation(Box<Operation>),
    /// A variable or, in a result, any Go expression.
    Leaf(Expr),
}

/// `name:(Op <type> [aux_int] {aux} args)`
pub struct Operation {
    pub name: Option<String>,
    pub op: String,
    pub op_span: Span,
    pub ty: Option<Expr>,
    pub aux_int: Option<Expr>,
    pub aux: Option<Expr>,
    pub args: Vec<Term>,
    pub rest: Rest,
    pub span: Span,
    /// On one line, without its name.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    None,
    /// `...`: the result keeps all that the matched value has but its operation.
    Kept,
    /// `___`: any further arguments.
    Any,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Name(String),
    Integer(BigInt),
    Float(String),
    Text(String),
    Unary(&'static str, Box<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
    Field(Box<Expr>, String),
    Call(Box<Expr>, Vec<Expr>),
    Index(Box<[Expr; 2]>),
    /// Go that is not modelled, by what it is called.
    Other(&'static str),
}

impl Expr {
    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// As `math.MinInt8`, if it is only names and dots.
    pub fn path(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Name(name) => Some(name.clone()),
            ExprKind::Field(owner, field) => Some(format!("{}.{field}", owner.path()?)),
            _ => None,
        }
    }
}
