//! The serial IR: a function as typed statements, run from top to bottom by one thread.
//!
//! Expressions have no effect but a fault, and their operands are evaluated from left to right. Blocks, `if` and `match` as
//! values have become statements, and helpers are inlined. A variable is in scope from its `let` to the end of that block.
//! Passes copy code, so one variable may be declared in several blocks, but never twice in one scope. Everything that can
//! fault carries the number of its [`Site`].

mod build;
mod code;
#[cfg(test)]
pub mod interpret;
mod list;
mod message;
mod op;
mod parse;
pub mod print;
mod ty;
pub mod verify;
mod walk;

pub use build::replace;
pub use code::{
    Access, Adapter, Block, Expr, ExprKind, For, Mark, Named, RangeCheck, Source, Stmt, round,
};
pub use list::{ListOp, MAP_MEMBERS, uses_list};
pub use message::{FormatArgument, Layout, Message};
pub use op::{Fold, Need, Op};
#[cfg(test)]
pub use parse::parse;
pub use parse::try_parse;
pub use ty::{Bound, Class, Len, Prim, Ty};
pub use walk::{
    Effects, accesses, nodes, rewrite, visit, visit_accesses_mut, visit_exprs, visit_exprs_mut,
    visit_mut,
};

use proc_macro2::{Ident, Span};
use std::collections::BTreeSet;
use syn::ext::IdentExt;

pub type VarId = usize;
pub type ArrayId = usize;
pub type SiteId = usize;
pub type OperatorId = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Kernel,
    Helper,
    /// A `#[sparse_type]`, which is read as a function that has only its generics.
    Type,
}

#[derive(Clone)]
pub struct Function {
    pub role: Role,
    pub attrs: Vec<syn::Attribute>,
    pub vis: syn::Visibility,
    /// As written, for the launcher and the host function.
    pub syntax: syn::Signature,
    pub generics: Vec<Generic>,
    pub params: Vec<Param>,
    pub result: Ty,
    pub vars: Vec<Var>,
    /// Those that its own text declares, and not a helper's.
    pub own_vars: BTreeSet<VarId>,
    pub arrays: Vec<Array>,
    pub constants: Vec<Constant>,
    pub operators: Vec<Operator>,
    pub sites: Vec<Site>,
    /// How many types only rustc can infer: see [`Ty::Hole`].
    pub holes: usize,
    /// Types that the body names and that the user had to import.
    pub imported: Vec<syn::Path>,
    pub body: Block,
}

#[derive(Clone)]
pub struct Generic {
    pub ident: Ident,
    pub bound: Bound,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Param {
    Value(VarId),
    Array(ArrayId),
}

#[derive(Clone)]
pub struct Var {
    pub name: String,
    pub span: Span,
    pub ty: Ty,
    pub mutable: bool,
    /// Whether anything but its `let` gives it a value.
    pub assigned: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Elements,
    /// An array of a `SparseIndex`: loads take the base off and stores add it.
    Positions,
    /// `&T` or `&mut T`: an array of one element.
    Scalar,
    /// No parameter: the compiler added it.
    Temporary,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    Distinct,
    Independent,
}

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub element: Ty,
    pub storage: Storage,
    pub mutable: bool,
    pub promise: Option<Promise>,
    pub usage: Usage,
    /// If it views a slice of structs or arrays, how many of its elements one of those spans, where that is a literal.
    pub span_of_item: Option<i128>,
}

/// What sets a temporary array apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Plain,
    /// A launch finds zeros in all those with one `source` argument, or else what an earlier launch left in each.
    Kept {
        source: Option<ArrayId>,
    },
    /// Belongs to one loop whose iterations wait for each other. A load waits until the slot is stored, but for slot zero.
    /// One whose value is discarded only asks ahead, and one that is hoisted takes what that brought.
    Mailbox,
    /// A mailbox whose slot `n + 1` gets a zero when iteration number `n` has ended. A load also brings in what that stored.
    Flags,
}

impl Usage {
    pub fn waits(self) -> bool {
        matches!(self, Self::Mailbox | Self::Flags)
    }
}

impl Array {
    pub fn temporary(name: &str, element: Ty) -> Self {
        Self {
            name: name.to_owned(),
            element,
            storage: Storage::Temporary,
            mutable: true,
            promise: None,
            usage: Usage::Plain,
            span_of_item: None,
        }
    }

    /// The type that the body sees an element as.
    pub fn value_ty(&self) -> Ty {
        if self.storage == Storage::Positions {
            Ty::USIZE
        } else {
            self.element.clone()
        }
    }
}

/// A `const` of the user's, whose value only rustc knows.
#[derive(Clone)]
pub struct Constant {
    pub path: syn::Path,
    pub ty: Ty,
}

/// An associative function of two values of one type, such as a `#[sparse_fn(associative)]`. It touches no array, and no
/// variable but its own.
#[derive(Clone)]
pub struct Operator {
    pub name: String,
    pub span: Span,
    pub earlier: VarId,
    pub later: VarId,
    pub body: Block,
    pub result: Expr,
    /// Whether that is a choice whose condition is seldom true in a long reduction.
    pub is_lopsided: bool,
}

/// A place in the source where a fault can happen, or that prints.
#[derive(Clone)]
pub struct Site {
    pub span: Span,
    pub cause: Cause,
    /// The array, or for an assertion its condition.
    pub subject: String,
    /// What a print says, or an assertion that shows values.
    pub message: Option<Message>,
}

/// Mirrors the runtime's enum of the same name, which words the messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Index,
    Position,
    SliceOrder,
    SliceEnd,
    BelowBase,
    Unfit,
    Division,
    Assertion,
    ZeroStep,
    IndexOverflow,
    BoundOverflow,
    FallingOffsets,
    Operator,
    NotDistinct,
    NotIndependent,
    /// No fault: it prints to standard output.
    Print,
    /// The same for standard error.
    Eprint,
}

impl Operator {
    /// All that it declares and evaluates, for looking at.
    pub fn code(&self) -> Block {
        let params = [self.earlier, self.later].map(|var| Stmt::Let(var, None));
        [
            &params[..],
            &self.body,
            &[Stmt::Discard(self.result.clone())],
        ]
        .concat()
    }
}

impl Constant {
    /// Whether HIP has it as a constant, which can be the length of an array. Any other is a function.
    pub fn is_integer(&self) -> bool {
        self.ty.range().is_some()
    }
}

impl Function {
    pub fn name(&self) -> String {
        self.syntax.ident.unraw().to_string()
    }

    pub fn has_base(&self) -> bool {
        self.arrays
            .iter()
            .any(|array| array.storage == Storage::Positions)
    }

    /// The place of an array among the arguments.
    pub fn position(&self, array: ArrayId) -> usize {
        self.params
            .iter()
            .take_while(|param| **param != Param::Array(array))
            .count()
    }

    /// The operators that the code needs, each after those that it needs itself.
    pub fn operators_of(&self, code: &[Stmt]) -> Vec<OperatorId> {
        let mut needed = Vec::new();
        visit_exprs(code, &mut |expr| {
            if let ExprKind::Combine(operator, _) = expr.kind {
                let inner = self.operators_of(&self.operators[operator].code());
                for operator in inner.into_iter().chain([operator]) {
                    if !needed.contains(&operator) {
                        needed.push(operator);
                    }
                }
            }
        });
        needed
    }

    /// Declares a variable that the user did not write.
    pub fn temporary(&mut self, name: &str, ty: Ty, span: Span) -> VarId {
        self.vars.push(Var {
            name: name.to_owned(),
            span,
            ty,
            mutable: false,
            assigned: false,
        });
        self.vars.len() - 1
    }

    /// The same, for one that is assigned to.
    pub fn mutable_temporary(&mut self, name: &str, ty: Ty, span: Span) -> VarId {
        let var = self.temporary(name, ty, span);
        (self.vars[var].mutable, self.vars[var].assigned) = (true, true);
        var
    }

    /// Appends `let name = value;` to `block`, and gives the variable.
    pub fn bind(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        let span = value.span;
        let var = self.temporary(name, value.ty.clone(), span);
        block.push(Stmt::Let(var, Some(value)));
        self.read(var, span)
    }

    /// As [`Self::bind`], unless the value is as good as a variable already.
    pub fn simplify(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        let changes = value.as_var().is_some_and(|var| self.vars[var].assigned);
        if value.is_simple() && !changes {
            value
        } else {
            self.bind(name, value, block)
        }
    }

    /// `left op right`, which faults where that is an integer division.
    pub fn apply(&mut self, left: Expr, op: Op, right: Expr) -> Expr {
        if matches!(op, Op::Div | Op::Rem)
            && !matches!(left.ty.class(&self.generics), Class::Real | Class::Scalar)
        {
            let site = self.site(Cause::Division, "", left.span);
            return left.checked(op, right, site);
        }
        left.op(op, right)
    }

    pub fn length(&self, array: ArrayId, span: Span) -> Expr {
        Expr::new(ExprKind::Len(array), Ty::USIZE, span)
    }

    pub fn read(&self, var: VarId, span: Span) -> Expr {
        Expr::new(ExprKind::Var(var), self.vars[var].ty.clone(), span)
    }

    pub fn site(&mut self, cause: Cause, subject: &str, span: Span) -> SiteId {
        self.sites.push(Site {
            span,
            cause,
            subject: subject.to_owned(),
            message: None,
        });
        self.sites.len() - 1
    }

    /// `array[index]`. An array of positions takes three sites in a row: out of range, below the base, and unfit.
    pub fn access(&mut self, array: ArrayId, index: Expr, span: Span) -> Access {
        let Array { name, storage, .. } = self.arrays[array].clone();
        let site = self.site(Cause::Index, &name, span);
        if storage == Storage::Positions {
            self.site(Cause::BelowBase, &name, span);
            self.site(Cause::Unfit, &name, span);
        }
        Access {
            array,
            index: Box::new(index),
            site,
            span,
            is_hoisted: false,
            is_wide: false,
        }
    }

    pub fn load(&self, access: Access) -> Expr {
        let element = self.arrays[access.array].value_ty();
        let ty = if access.is_wide {
            Ty::Tuple(vec![element; 4])
        } else {
            element
        };
        let span = access.span;
        Expr::new(ExprKind::Load(access), ty, span)
    }
}
