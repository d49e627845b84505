//! Ways through statements and expressions.

use super::{Access, Adapter, ArrayId, Block, Expr, ExprKind, Stmt, VarId};
use std::collections::BTreeSet;

/// Defines the shared and the mutable form of each accessor from one text.
macro_rules! accessors {
    ($children:ident, $exprs:ident, $blocks:ident, $each:ident, $visit:ident, $visit_exprs:ident, $iter:ident $(, $mut:tt)?) => {
        impl Expr {
            /// The operands, in the order of their evaluation.
            pub fn $children(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match &$($mut)? self.kind {
                    ExprKind::Load(access) => vec![&$($mut)? *access.index],
                    ExprKind::Op(_, all) | ExprKind::Checked(_, all, _) | ExprKind::Tuple(all) | ExprKind::List(all) => {
                        all.$iter().collect()
                    }
                    ExprKind::Cast(one) | ExprKind::Field(one, _) | ExprKind::Repeat(one) | ExprKind::Holds(one) | ExprKind::Slot(_, one) => vec![&$($mut)? **one],
                    ExprKind::Select(all) => all.$iter().collect(),
                    ExprKind::Element(all, _) | ExprKind::Combine(_, all) => all.$iter().collect(),
                    _ => Vec::new(),
                }
            }

            /// Calls `f` on every node, operands first.
            pub fn $each(&$($mut)? self, f: &mut impl FnMut(&$($mut)? Expr)) {
                for child in self.$children() {
                    child.$each(f);
                }
                f(self);
            }
        }

        impl Stmt {
            /// Its own expressions, not those of its blocks. The target of an assignment is among them.
            pub fn $exprs(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Stmt::Let(_, value) => value.$iter().collect(),
                    Stmt::Assign(target, value) => vec![value, target],
                    Stmt::Store(access, value) | Stmt::Update(access, _, value) => vec![value, &$($mut)? *access.index],
                    Stmt::If(one, ..) | Stmt::While(one, _) | Stmt::Return(one) | Stmt::Discard(one) => vec![one],
                    Stmt::Check(condition, shown, _) => [condition].into_iter().chain(shown).collect(),
                    Stmt::Print(values, _) => values.$iter().collect(),
                    Stmt::For(inner) => {
                        let steps = inner.adapters.$iter().filter_map(|a| if let Adapter::StepBy(n) = a { Some(n) } else { None });
                        [&$($mut)? inner.start, &$($mut)? inner.end].into_iter().chain(steps).collect()
                    }
                    Stmt::CheckRange(range) => vec![&$($mut)? range.start, &$($mut)? range.end],
                    Stmt::Break(_) | Stmt::Continue | Stmt::Try(..) => Vec::new(),
                }
            }

            pub fn $blocks(&$($mut)? self) -> Vec<&$($mut)? Block> {
                match self {
                    Stmt::If(_, then, otherwise) => vec![then, otherwise],
                    Stmt::For(inner) => vec![&$($mut)? inner.body],
                    Stmt::While(_, body) | Stmt::Try(body, _) => vec![body],
                    _ => Vec::new(),
                }
            }
        }

        /// Calls `f` on every statement at any depth, in the order of the text.
        pub fn $visit(block: &$($mut)? [Stmt], f: &mut impl FnMut(&$($mut)? Stmt)) {
            for stmt in block {
                f(stmt);
                for inner in stmt.$blocks() {
                    $visit(inner, f);
                }
            }
        }

        /// Calls `f` on every expression node at any depth.
        pub fn $visit_exprs(block: &$($mut)? [Stmt], f: &mut impl FnMut(&$($mut)? Expr)) {
            $visit(block, &mut |stmt| stmt.$exprs().into_iter().for_each(|expr| expr.$each(f)));
        }
    };
}
accessors!(children, exprs, blocks, each, visit, visit_exprs, iter);
accessors!(
    children_mut,
    exprs_mut,
    blocks_mut,
    each_mut,
    visit_mut,
    visit_exprs_mut,
    iter_mut,
    mut
);

/// Replaces every statement, inner ones first, by what `f` appends in its place.
pub fn rewrite(block: &mut Block, f: &mut impl FnMut(Stmt, &mut Block)) {
    for mut stmt in std::mem::take(block) {
        for inner in stmt.blocks_mut() {
            rewrite(inner, f);
        }
        f(stmt, block);
    }
}

/// Calls `f` on every load, store and update at any depth.
pub fn visit_accesses_mut(block: &mut [Stmt], f: &mut impl FnMut(&mut Access)) {
    visit_mut(block, &mut |stmt| stmt.own_accesses(f));
}

/// Copies of all loads, stores and updates at any depth.
pub fn accesses(block: &[Stmt]) -> Vec<Access> {
    let mut all = Vec::new();
    visit_exprs(block, &mut |expr| {
        if let ExprKind::Load(access) = &expr.kind {
            all.push(access.clone());
        }
    });
    visit(block, &mut |stmt| {
        if let Stmt::Store(access, _) | Stmt::Update(access, ..) = stmt {
            all.push(access.clone());
        }
    });
    all
}

/// How many expression nodes the code has, which stands for its size.
pub fn nodes(block: &[Stmt]) -> usize {
    let mut count = 0;
    visit_exprs(block, &mut |_| count += 1);
    count
}

impl Expr {
    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// The arrays whose elements this node itself reads.
    pub fn arrays(&self) -> Vec<ArrayId> {
        match &self.kind {
            ExprKind::Load(access) => vec![access.array],
            _ => Vec::new(),
        }
    }
}

impl Stmt {
    /// Calls `f` on its loads and its store, but not on those of its blocks.
    pub fn own_accesses(&mut self, f: &mut impl FnMut(&mut Access)) {
        for expr in self.exprs_mut() {
            expr.each_mut(&mut |node| {
                if let ExprKind::Load(access) = &mut node.kind {
                    f(access);
                }
            });
        }
        if let Stmt::Store(access, _) | Stmt::Update(access, ..) = self {
            f(access);
        }
    }

    /// Whether `test` holds for a `break` or `continue` in it that belongs to the loop around it.
    pub fn jumps(&self, test: &mut impl FnMut(&Stmt) -> bool) -> bool {
        match self {
            Stmt::Break(_) | Stmt::Continue => test(self),
            Stmt::If(_, then, otherwise) => {
                then.iter().chain(otherwise).any(|stmt| stmt.jumps(test))
            }
            _ => false,
        }
    }
}

/// What some code touches.
#[derive(Default)]
pub struct Effects {
    pub declared: BTreeSet<VarId>,
    pub assigned: BTreeSet<VarId>,
    /// Read or assigned.
    pub used: BTreeSet<VarId>,
    pub loaded: BTreeSet<ArrayId>,
    pub stored: BTreeSet<ArrayId>,
    pub loops: bool,
    pub prints: bool,
}

impl Effects {
    pub fn of(block: &[Stmt]) -> Self {
        let mut effects = Self::default();
        visit(block, &mut |stmt| {
            match stmt {
                Stmt::Let(var, _) | Stmt::Try(_, var) => effects.declared.extend([var]),
                Stmt::For(inner) => effects.declared.extend([inner.var]),
                Stmt::Assign(target, _) => effects.assigned.extend(target.root()),
                Stmt::Store(access, _) | Stmt::Update(access, ..) => {
                    effects.stored.extend([access.array])
                }
                _ => {}
            }
            effects.prints |= matches!(stmt, Stmt::Print(..));
            effects.loops |= matches!(stmt, Stmt::For(_) | Stmt::While(..));
        });
        visit_exprs(block, &mut |expr| {
            effects.used.extend(expr.as_var());
            effects.loaded.extend(expr.arrays());
        });
        effects
    }

    /// Whether it stores or prints, so that running it again would show.
    pub fn writes(&self) -> bool {
        self.prints || !self.stored.is_empty()
    }

    /// The variables from outside that it assigns to.
    pub fn assigned_outside(&self) -> impl Iterator<Item = VarId> {
        self.assigned.difference(&self.declared).copied()
    }

    /// Whether the code can change the value of `expr`.
    pub fn disturbs(&self, expr: &Expr) -> bool {
        expr.any(&mut |e| {
            e.as_var().is_some_and(|var| self.assigned.contains(&var))
                || e.arrays().iter().any(|a| self.stored.contains(a))
        })
    }
}
