//! Statements and expressions.

use super::{ArrayId, Fold, Op, OperatorId, SiteId, Ty, VarId};
use proc_macro2::Span;

pub type Block = Vec<Stmt>;

#[derive(Clone)]
pub enum Stmt {
    Let(VarId, Option<Expr>),
    /// The target is a variable, or a field or element of one. The value is evaluated first.
    Assign(Expr, Expr),
    /// The value is evaluated first, here and in an `Update`.
    Store(Access, Expr),
    /// `array[index] op= value`. Those that a schedule leaves run as atomics.
    Update(Access, Op, Expr),
    If(Expr, Block, Block),
    For(Box<For>),
    While(Expr, Block),
    Break(Span),
    Continue,
    /// The function's result. It is the last statement of the body, and stands nowhere else.
    Return(Expr),
    /// Faults unless the condition holds. The other expressions, none or two, are `usize`s for the message.
    /// If the site has a `Message`, they are that one's values, and cannot fault.
    Check(Expr, Vec<Expr>, SiteId),
    CheckRange(Box<RangeCheck>),
    /// Prints its site's message with these values. Like a store, it must neither be repeated nor left out.
    Print(Vec<Expr>, SiteId),
    /// Runs a block that has no store, no print and no jump out of it, and declares a `bool` that says whether it did so without a
    /// fault. If not, the variables that it assigns to hold any values.
    Try(Block, VarId),
    /// Evaluated for its faults alone.
    Discard(Expr),
}

#[derive(Clone)]
pub struct For {
    pub var: VarId,
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
    pub adapters: Vec<Adapter>,
    pub body: Block,
    pub span: Span,
    pub source: Source,
}

/// How the user wrote a loop.
#[derive(Clone, Default)]
pub struct Source {
    /// Such as `for i in 0..x.len()`, for comments and explanations.
    pub header: String,
    pub mark: Option<Mark>,
    /// Whether it is a `for` that stands directly in the kernel's own body, where a dependence is an error.
    pub is_outermost: bool,
}

/// The attribute on a loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Serial,
    Ordered,
}

#[derive(Clone)]
pub enum Adapter {
    Rev,
    StepBy(Expr),
}

/// Faults unless `array[i + shift]` is in range for every `i` in `start..end`.
#[derive(Clone)]
pub struct RangeCheck {
    pub array: ArrayId,
    pub start: Expr,
    pub end: Expr,
    pub shift: i128,
    pub site: SiteId,
}

#[derive(Clone)]
pub struct Access {
    pub array: ArrayId,
    pub index: Box<Expr>,
    pub site: SiteId,
    pub span: Span,
    /// Whether a check before the loop around it covers it. The index is then that loop's variable plus a literal or
    /// another variable; if it is wide, the loop's variable counts four elements at a time.
    pub is_hoisted: bool,
    /// Whether it moves four neighbouring elements, as a tuple. The index is a multiple of four.
    pub is_wide: bool,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    /// The value of `()`, and of what never yields one. With a type that only rustc knows, any value of that.
    /// With a list's type, the empty list.
    Nothing,
    Bool(bool),
    Int(i128),
    /// The literal's decimal digits, to be rounded once to the type that it has.
    Float(String),
    Named(Named),
    Constant(usize),
    Var(VarId),
    Len(ArrayId),
    Load(Access),
    /// Integers wrap. `&&` and `||` evaluate their right side only if they must.
    Op(Op, Vec<Expr>),
    /// An integer operation that faults where Rust's would panic.
    Checked(Op, Vec<Expr>, SiteId),
    Cast(Box<Expr>),
    /// A condition and two values, of which one is evaluated.
    Select(Box<[Expr; 3]>),
    Tuple(Vec<Expr>),
    Field(Box<Expr>, u32),
    List(Vec<Expr>),
    /// A local array full of one value.
    Repeat(Box<Expr>),
    /// A local array and an index.
    Element(Box<[Expr; 2]>, SiteId),
    /// One of the function's associative operators, on an earlier and a later value.
    Combine(OperatorId, Box<[Expr; 2]>),
    /// Whether a condition is true and does not fault.
    Holds(Box<Expr>),
    /// The slot of a key in a hash table whose keys are this temporary array, where it is added if it is new. If the array
    /// is empty, the key itself.
    Slot(ArrayId, Box<Expr>),
}

/// A constant that the compiler knows by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Named {
    /// An associated constant of `Element` or `Real`, such as `ZERO`.
    Associated(&'static str),
    /// What changes no result of the fold.
    Identity(Fold),
    /// Whether the kernel's crate has debug assertions. Only the host asks.
    DebugBuild,
    /// Whether the array has four elements and is aligned for wide accesses. Only the host asks.
    AllowsWide(ArrayId),
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Ty, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn unit(span: Span) -> Self {
        Self::new(ExprKind::Nothing, Ty::UNIT, span)
    }

    pub fn bool(value: bool, span: Span) -> Self {
        Self::new(ExprKind::Bool(value), Ty::BOOL, span)
    }

    pub fn usize(value: i128, span: Span) -> Self {
        Self::new(ExprKind::Int(value), Ty::USIZE, span)
    }

    /// `self op other`, for operands that are known to suit.
    pub fn op(self, op: Op, other: Self) -> Self {
        let (ty, span) = (
            if op.compares() {
                Ty::BOOL
            } else {
                self.ty.clone()
            },
            self.span,
        );
        Self::new(ExprKind::Op(op, vec![self, other]), ty, span)
    }

    pub fn negation(self) -> Self {
        let span = self.span;
        Self::new(ExprKind::Op(Op::Not, vec![self]), Ty::BOOL, span)
    }

    pub fn cast(self, ty: Ty) -> Self {
        if self.ty == ty && ty.range().is_some() {
            return self;
        }
        let span = self.span;
        Self::new(ExprKind::Cast(Box::new(self)), ty, span)
    }

    pub fn as_var(&self) -> Option<VarId> {
        if let ExprKind::Var(var) = self.kind {
            Some(var)
        } else {
            None
        }
    }

    /// The variable that an assignment to this place changes.
    pub fn root(&self) -> Option<VarId> {
        match &self.kind {
            ExprKind::Field(whole, _) => whole.root(),
            ExprKind::Element(parts, _) => parts[0].root(),
            _ => self.as_var(),
        }
    }

    /// Whether this node itself can fault.
    pub fn is_check(&self) -> bool {
        self.site().is_some() || matches!(self.kind, ExprKind::Combine(..))
    }

    pub fn site(&self) -> Option<SiteId> {
        match self.kind {
            ExprKind::Load(Access { site, .. })
            | ExprKind::Checked(.., site)
            | ExprKind::Element(_, site) => Some(site),
            _ => None,
        }
    }

    pub fn may_fault(&self) -> bool {
        !matches!(self.kind, ExprKind::Holds(_))
            && (self.is_check() || self.children().into_iter().any(Self::may_fault))
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.kind, ExprKind::Int(0))
    }

    /// Whether literals and constants alone make it.
    pub fn is_constant(&self) -> bool {
        !self.any(&mut |e| {
            matches!(
                e.kind,
                ExprKind::Var(_) | ExprKind::Len(_) | ExprKind::Load(_) | ExprKind::Combine(..)
            )
        })
    }

    /// How many of its operands are always evaluated, with their faults.
    pub fn certain_operands(&self) -> usize {
        match self.kind {
            ExprKind::Holds(_) => 0,
            ExprKind::Select(_) | ExprKind::Op(Op::And | Op::Or, _) => 1,
            _ => usize::MAX,
        }
    }

    /// Whether it costs nothing to evaluate again.
    pub fn is_simple(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Int(_) | ExprKind::Constant(_) | ExprKind::Var(_) | ExprKind::Len(_)
        )
    }

    pub fn select(self, then: Self, otherwise: Self) -> Self {
        let (ty, span) = (then.ty.clone(), self.span);
        Self::new(
            ExprKind::Select(Box::new([self, then, otherwise])),
            ty,
            span,
        )
    }

    pub fn checked(self, op: Op, other: Self, site: SiteId) -> Self {
        let (ty, span) = (self.ty.clone(), self.span);
        Self::new(ExprKind::Checked(op, vec![self, other], site), ty, span)
    }

    pub fn reads(&self, var: VarId) -> bool {
        self.any(&mut |e| e.as_var() == Some(var))
    }
}

impl For {
    /// `for var in start..end`.
    pub fn plain(var: VarId, start: Expr, end: Expr, body: Block, span: Span) -> Self {
        Self {
            var,
            start,
            end,
            inclusive: false,
            adapters: Vec::new(),
            body,
            span,
            source: Source::default(),
        }
    }

    /// The same loop with another body.
    pub fn with_body(&self, body: Block) -> Self {
        Self {
            var: self.var,
            start: self.start.clone(),
            end: self.end.clone(),
            inclusive: self.inclusive,
            adapters: self.adapters.clone(),
            body,
            span: self.span,
            source: self.source.clone(),
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = &Expr> {
        self.adapters.iter().filter_map(|adapter| match adapter {
            Adapter::StepBy(step) => Some(step),
            Adapter::Rev => None,
        })
    }

    /// Whether its range is a plain `start..end` of `usize`.
    pub fn counts_up(&self) -> bool {
        self.end.ty == Ty::USIZE && !self.inclusive && self.adapters.is_empty()
    }

    /// Whether it has at most 64 iterations: too few to share out, or to be worth stopping for a fault elsewhere.
    /// `None` if that depends on the value of a `const`.
    pub fn is_brief(&self) -> Option<bool> {
        match (&self.start.kind, &self.end.kind) {
            (ExprKind::Int(start), ExprKind::Int(end)) => Some(end - start <= 64),
            _ if [&self.start, &self.end]
                .iter()
                .all(|bound| bound.is_constant() && !bound.may_fault()) =>
            {
                None
            }
            _ => Some(false),
        }
    }

    /// The first `break` that leaves it.
    pub fn exit(&self) -> Option<Span> {
        let mut found = None;
        for stmt in &self.body {
            stmt.jumps(&mut |jump| {
                if let Stmt::Break(span) = jump {
                    found.get_or_insert(*span);
                }
                false
            });
        }
        found
    }
}

/// The digits of a float literal, rounded once to each precision.
pub fn round(digits: &str) -> (f32, f64) {
    (
        digits.parse().unwrap_or(f32::INFINITY),
        digits.parse().unwrap_or(f64::MAX),
    )
}
