//! The rule of blocks: each iteration keeps to the elements from `start(i)` to before `start(i + 1)`, and `start` never falls.
//!
//! | accesses | `start(i)` | left to test |
//! |---|---|---|
//! | `a[i * n + j]` for `j` in `0..n` | `i * n` | nothing |
//! | `a[i * ld + j]` for `j` in `0..n` | `i * ld` | `n <= ld`, at the launch |
//! | `a[k]` for `k` in `p[i]..p[i + 1]`, and `a[p[i]]` | `p[i]` | that no row is empty, on the device |
//! | `a[key[i]]` | `key[i]` | that the keys rise, on the device |
//!
//! The candidates for `start` are the lower bounds of the array's indices. With a step, the next iteration is that much
//! further on, and blocks may also follow each other downwards.

use super::atoms::Level;
use super::bounds::Facts;
use super::dependence::{Effort, Index, Prover, may_be_nonnegative};
use super::poly::{Atom, Poly};
use super::proof::{Condition, Proof};
use super::uses::Use;
use crate::serial::{Expr, Op, Ty};

const MOST_CANDIDATES: usize = 12;

/// The elements of one iteration.
struct Block {
    start: Poly,
    end: Poly,
    /// True in the iteration whose block is the highest, and so has no end.
    is_highest: Expr,
    /// What it takes to test the block's conditions.
    effort: Effort,
}

impl Prover<'_> {
    /// `is_whole` says that these are the indices themselves, not parts of them.
    pub fn blocks(&mut self, a: &Index<'_>, b: &Index<'_>, is_whole: bool) -> Option<Proof> {
        let mut sources = vec![a.clone(), b.clone()];
        if is_whole {
            sources.extend(self.uses.iter().map(|used| Index {
                poly: used.index.clone(),
                used,
            }));
        }
        let mut tried = Vec::new();
        let mut best = None;
        for source in sources {
            for start in source.facts().lower_bounds(&self.atoms, &source.poly) {
                if self.atoms.poly_level(&start) != Level::Iteration
                    || tried.contains(&start)
                    || tried.len() == MOST_CANDIDATES
                {
                    continue;
                }
                for op in [Op::Add, Op::Sub] {
                    let proof = self.block(&source, &start, op).and_then(|block| {
                        let inside = self
                            .inside(a, &block, is_whole)?
                            .and(self.inside(b, &block, is_whole)?);
                        Some(inside.and(self.in_order([a.used, b.used], &block)?))
                    });
                    if Proof::improve(&mut best, proof) {
                        return best;
                    }
                }
                tried.push(start);
            }
        }
        best
    }

    /// The block that ends where that of the iteration `i op step` starts.
    fn block(&mut self, source: &Index<'_>, start: &Poly, op: Op) -> Option<Block> {
        let analysed = self.analysed;
        let counter = self.function.read(analysed.var, analysed.span);
        let steps = analysed.steps().cloned();
        let step = steps
            .reduce(|a, b| a.op(Op::Mul, b))
            .unwrap_or(Expr::usize(1, analysed.span));
        let neighbour = counter.clone().op(op, step.literal_or_cast(&counter.ty));

        let mut end = Poly::default();
        for (atoms, coefficient) in start.terms() {
            let mut term = Poly::number(coefficient);
            for &atom in atoms {
                let next = self
                    .atoms
                    .expr(atom)
                    .substituted(&|var| (var == analysed.var).then(|| neighbour.clone()));
                term = term.times(&self.poly_under(&next, source.facts()))?;
            }
            end = end.plus(&term);
        }
        if !may_be_nonnegative(&end.minus(start)) {
            return None;
        }

        let wide = |expr: &Expr| expr.clone().cast(Ty::USIZE);
        let is_highest = match (op, analysed.inclusive) {
            (Op::Add, false) => wide(&analysed.end)
                .op(Op::WrappingSub, wide(&counter))
                .op(Op::Le, step),
            (Op::Add, true) => wide(&analysed.end)
                .op(Op::WrappingSub, wide(&counter))
                .op(Op::Lt, step),
            _ => wide(&counter)
                .op(Op::WrappingSub, wide(&analysed.start))
                .op(Op::Lt, step),
        };
        // Loaded values lay an array out if the loop itself looks at the next one, or walks on from this one.
        let is_written = end
            .atoms()
            .all(|atom| atom < self.written_atoms || !self.is_data(atom));
        let begins_a_run = self.atoms.poly_level(&source.poly) == Level::Inner
            && start
                .atoms()
                .all(|atom| !self.is_data(atom) || start.split(atom).0.is_one());
        let effort = if is_written || (begins_a_run && op == Op::Add) {
            Effort::Layout
        } else {
            Effort::Keys
        };
        // Keys are tested for rising only, which is what sorting gives.
        let falls_with_keys = effort == Effort::Keys && op == Op::Sub;
        (!falls_with_keys).then_some(Block {
            start: start.clone(),
            end,
            is_highest,
            effort,
        })
    }

    /// Whether the atom varies, and is not a loop's variable.
    fn is_data(&self, atom: Atom) -> bool {
        self.atoms.level(atom) > Level::Invariant && !self.is_counter(atom)
    }

    fn has_data(&self, poly: &Poly) -> bool {
        poly.atoms().any(|atom| self.is_data(atom))
    }

    fn inside(&self, index: &Index<'_>, block: &Block, is_whole: bool) -> Option<Proof> {
        let used = index.used;
        let from_start = index.poly.minus(&block.start);
        let to_end = block.end.minus(&index.poly).plus_number(-1);
        let guards = &used.context.guards;
        // An index that does not count from a block such as `i * n` is not meant to lie in it.
        let lower = self
            .margin(&from_start, index.facts(), block)
            .filter(|margin| {
                self.has_data(&block.start) || !matches!(margin, Margin::Iteration(_))
            })?;
        let lower = self.require(lower, used, guards, None)?;
        let upper = match self.margin(&to_end, index.facts(), block) {
            Some(margin) => self.require(margin, used, guards, Some(block))?,
            None if is_whole => self.at_access(index, &to_end, block)?,
            None => return None,
        };
        Some(lower.and(upper))
    }

    /// The blocks' starts never fall.
    fn in_order(&self, uses: [&Use; 2], block: &Block) -> Option<Proof> {
        // An access that every iteration makes inside its block shows that the block is not empty.
        if uses.iter().any(|used| used.context.path.is_empty()) {
            return Some(Proof::default());
        }
        let margin = self.margin(&block.end.minus(&block.start), &self.always, block)?;
        self.require(margin, uses[0], &[], Some(block))
    }

    /// How to know that `poly` is not negative, if that may be so.
    fn margin(&self, poly: &Poly, facts: &Facts, block: &Block) -> Option<Margin> {
        if facts.proves(&self.atoms, poly) {
            return Some(Margin::Proved);
        }
        // Where a block is one element, there is no room to find at run time.
        if block.end.minus(&block.start).is_one() {
            return None;
        }
        let bounds = facts.lower_bounds_at(&self.atoms, poly, Level::Iteration);
        let bound = bounds.into_iter().find(may_be_nonnegative)?;
        if self.has_data(&bound) {
            return (self.effort >= block.effort).then_some(Margin::Iteration(bound));
        }
        let bounds = facts.lower_bounds_at(&self.atoms, &bound, Level::Invariant);
        bounds
            .into_iter()
            .find(may_be_nonnegative)
            .map(Margin::Launch)
    }

    /// `guards` say in which iterations the margin matters. One that depends on the end of a `block` does not in the highest.
    fn require(
        &self,
        margin: Margin,
        used: &Use,
        guards: &[Expr],
        block: Option<&Block>,
    ) -> Option<Proof> {
        let bound = match margin {
            Margin::Proved => return Some(Proof::exact(None)),
            Margin::Launch(bound) => return self.at_launch(&bound, used),
            Margin::Iteration(bound) => bound,
        };
        let mut condition = self
            .atoms
            .nonnegative(&bound, used.access.site, used.access.span);
        if let Some(guard) = Expr::all(guards.iter().cloned()) {
            condition = guard.opposite().op(Op::Or, condition);
        }
        condition = condition.holds();
        if let Some(block) = block {
            condition = condition.op(Op::BitOr, block.is_highest.clone());
        }
        Some(Proof::exact(Some(Condition::Iteration(condition))))
    }

    /// For an index that has no bound, since it is loaded or counted in an inner loop.
    fn at_access(&self, index: &Index<'_>, to_end: &Poly, block: &Block) -> Option<Proof> {
        let Use {
            access,
            is_in_loop_condition,
            ..
        } = index.used;
        let is_unbounded = index
            .facts()
            .lower_bounds_at(&self.atoms, to_end, Level::Iteration)
            .is_empty();
        let has_room = may_be_nonnegative(to_end) && !block.end.minus(&block.start).is_one();
        if !is_unbounded || !has_room || *is_in_loop_condition || self.effort < block.effort {
            return None;
        }
        let below = self
            .atoms
            .is_below((*access.index).clone(), &block.end, access.site);
        let condition = below.holds().op(Op::BitOr, block.is_highest.clone());
        Some(Proof::exact(Some(Condition::Access(
            access.site,
            condition,
        ))))
    }
}

/// A polynomial that must not be negative, by when that can be known.
enum Margin {
    Proved,
    Launch(Poly),
    Iteration(Poly),
}
