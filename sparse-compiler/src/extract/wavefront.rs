//! An `#[ordered]` loop whose iterations read what others write.
//!
//! ```text
//! for i in 0..n { let mut s = b[i]; for k in p[i]..p[i + 1] { s -= a[k] * x[col[k]]; } x[i] = s; }
//! ```
//!
//! Passes ahead of the loop copy `x`, and note in a table which iteration writes each element. An iteration then waits until
//! the earlier writers of all that it reads have ended. What a later iteration writes, it reads from the copy:
//!
//! ```text
//! for k in p[i]..p[i + 1] { let w = writer[col[k]]; if w is before i and has not ended { awaited = awaited.max(w) } }
//! if is_ready(awaited) { .. s -= a[k] * if writer[col[k]] is after i { copy[col[k]] } else { x[col[k]] }; .. }
//! ```
//!
//! That takes addresses that do not depend on what the loop writes. If the device finds an element with two writers, one
//! thread runs the loop.

use super::Extractor;
use super::candidate::Candidate;
use super::counting::iterations_before;
use super::elements::{self, replace_loads};
use super::nest::pass;
use super::sharing::{Sharing, Write};
use crate::analysis::{Definitions, Kind, Unknown, touches};
use crate::checks::forbid_overflow_in_indices;
use crate::parallel::{self, Combiner, Node, Program, Reduction, Wavefront, join, serial};
use crate::serial::{
    Access, ArrayId, Block, Expr, ExprKind, Fold, For, Op, Stmt, Storage, Ty, accesses, rewrite,
};

/// An array through which iterations depend on each other.
struct Shared {
    array: ArrayId,
    /// For each element, one more than the number of the iteration that writes it, or zero.
    writers: ArrayId,
    copy: ArrayId,
    /// The one element that each iteration writes, if that follows from the loop's variable alone.
    own: Option<Expr>,
}

struct Ordered {
    counted: For,
    shared: Vec<Shared>,
    unknown: Unknown,
    /// One more than the number of the iteration.
    writer: Expr,
}

impl Extractor<'_> {
    /// `None` if one thread must run it, or does best.
    pub(super) fn wavefront(&mut self, written: &For) -> Option<Program> {
        if written.body.iter().any(|stmt| stmt.jumps(&mut |_| true)) {
            return None;
        }
        let mut candidate = Candidate::new(self.function, written.clone(), 0);
        elements::promote(self.function, &mut candidate);
        // Where each iteration reads what the one before it wrote, waiting would only add to the time.
        if elements::carry(self.function, &mut candidate.clone()) {
            return None;
        }
        self.host.learn(self.function, &candidate.before);
        let sharing = self.ordered_sharing(&candidate)?;
        let has_any_order = |reduction: &Reduction| match reduction.operator {
            Combiner::Fold(Fold::Sum | Fold::Product) => {
                self.function.vars[reduction.var].ty.range().is_some()
            }
            Combiner::Fold(_) => true,
            Combiner::Operator(_) => false,
        };
        let mut counted = candidate.counted(candidate.written.body.clone());
        let count = parallel::count(&counted.start, &counted.end);
        if !sharing.totals.is_empty()
            || !sharing.reductions.iter().all(has_any_order)
            || !self.host.knows(self.function, &count)
        {
            return None;
        }
        for array in sharing
            .arrays(|write| matches!(write, Write::Owned(proof) if proof.needs_exact_indices))
        {
            forbid_overflow_in_indices(self.function, &mut counted.body, array);
        }
        let arrays = sharing.arrays(|write| matches!(write, Write::Ordered));
        let ordered = Ordered {
            shared: arrays
                .into_iter()
                .map(|array| self.shared(&counted, array))
                .collect::<Option<_>>()?,
            unknown: Self::unknown_ahead(&sharing),
            writer: iterations_before(self.function, counted.var, &counted.start)
                .op_literal(Op::WrappingAdd, 1),
            counted,
        };

        let span = written.span;
        let flags = self.temporary_array("has_ended", Ty::USIZE);
        let mut before = candidate.before;
        let has_one_writer =
            self.function
                .bind_mutable("has_one_writer", Expr::bool(true, span), &mut before);
        let clearing = self.clearing(&ordered, flags);
        let writers = self.find_writers(&ordered, &has_one_writer)?;
        let waiting = self.waiting_loop(&ordered, &sharing, flags)?;
        let mut alone = ordered.counted.clone();
        let narrow = serial(vec![Stmt::For(Box::new(alone.clone()))]);
        alone.source.header.clear();
        let choice = Node::If(
            has_one_writer,
            waiting,
            serial(vec![Stmt::For(Box::new(alone))]),
        );

        let mut lengths = vec![(
            flags,
            count
                .op_literal(Op::Min, i64::MAX.into())
                .op_literal(Op::WrappingAdd, 1),
        )];
        for shared in &ordered.shared {
            lengths.extend(
                [shared.writers, shared.copy]
                    .map(|array| (array, self.function.length(shared.array, span))),
            );
        }
        let body = join([clearing, writers, vec![choice]]);
        let wide = lengths.into_iter().fold(body, |body, (array, len)| {
            vec![Node::Alloc { array, len, body }]
        });
        Some(join([
            serial(before),
            vec![Node::Either { wide, narrow }],
            serial(candidate.after),
        ]))
    }

    fn shared(&mut self, counted: &For, array: ArrayId) -> Option<Shared> {
        let declared = self.function.arrays[array].clone();
        (declared.storage == Storage::Elements).then_some(())?;
        let definitions = Definitions::of(&counted.body);
        let mut writes = touches(&counted.body, array);
        writes.retain(|touch| touch.kind != Kind::Load);
        let index = definitions.resolve(&writes[0].access.index);
        let is_own = !definitions.effects.disturbs(&index)
            && !definitions
                .effects
                .declared
                .iter()
                .any(|&var| index.reads(var))
            && writes
                .iter()
                .all(|touch| definitions.same(&touch.access.index, &index));
        Some(Shared {
            array,
            writers: self.temporary_array(&format!("{}_writer", declared.name), Ty::USIZE),
            copy: self.temporary_array(&format!("{}_before", declared.name), declared.element),
            own: is_own.then_some(index),
        })
    }

    /// Clears the flags and the tables, and makes the copies.
    fn clearing(&mut self, ordered: &Ordered, flags: ArrayId) -> Program {
        let span = ordered.counted.span;
        let clear = |this: &mut Self, array: ArrayId, at: &Expr| {
            Stmt::Store(
                this.function.access(array, at.clone(), span),
                Expr::usize(0, span),
            )
        };
        let header = format!(
            "clearing of the flags for `{}`",
            ordered.counted.source.header
        );
        let len = self.function.length(flags, span);
        let mut program = self.added_loop(header, len, &Sharing::default(), |this, at| {
            vec![clear(this, flags, &at)]
        });
        for shared in &ordered.shared {
            let header = format!("copy of `{}`", self.function.arrays[shared.array].name);
            let len = self.function.length(shared.array, span);
            program.extend(
                self.added_loop(header, len, &Sharing::default(), |this, at| {
                    let [from, to] = [shared.array, shared.copy]
                        .map(|array| this.function.access(array, at.clone(), span));
                    vec![
                        clear(this, shared.writers, &at),
                        Stmt::Store(to, this.function.load(from)),
                    ]
                }),
            );
        }
        program
    }

    /// One pass in which each iteration claims what it may write, and one that tests whether it still has it.
    fn find_writers(&mut self, ordered: &Ordered, has_one_writer: &Expr) -> Option<Program> {
        let tables = Vec::from_iter(ordered.shared.iter().map(|shared| shared.writers));
        let claiming = self.at_each_write(ordered, &mut |_, entry| {
            Stmt::Update(entry, Op::Max, ordered.writer.clone())
        });
        let claiming = ordered
            .unknown
            .slice(
                &claiming,
                &|stmt| matches!(stmt, Stmt::Update(entry, ..) if tables.contains(&entry.array)),
            )
            .ok()?;
        let claims = Sharing {
            writes: tables
                .iter()
                .map(|&table| (table, Write::Accumulate(Fold::Max)))
                .collect(),
            ..Sharing::default()
        };
        let testing = self.at_each_write(ordered, &mut |this, entry| {
            Stmt::fold(
                has_one_writer,
                Op::BitAnd,
                this.function.load(entry).op(Op::Eq, ordered.writer.clone()),
            )
        });
        let testing = ordered
            .unknown
            .slice(&testing, &|stmt| assigns(stmt, has_one_writer))
            .ok()?;
        let tests = Sharing {
            reductions: vec![Reduction::by(Fold::And, has_one_writer.as_var()?)],
            ..Sharing::default()
        };
        Some(join([
            self.nest(pass(&ordered.counted, "claims", claiming), &claims, 0)
                .ok()?,
            self.nest(
                pass(&ordered.counted, "test of the claims", testing),
                &tests,
                0,
            )
            .ok()?,
        ]))
    }

    /// The body with what `mark` makes of the table's entry for each element that it may write.
    fn at_each_write(
        &mut self,
        ordered: &Ordered,
        mark: &mut dyn FnMut(&mut Self, Access) -> Stmt,
    ) -> Block {
        let mut body = ordered.counted.body.clone();
        for shared in &ordered.shared {
            let mut marked = |this: &mut Self, index: &Expr| {
                let entry = this
                    .function
                    .access(shared.writers, index.clone(), index.span);
                Stmt::when(this.is_in_range(shared, index), vec![mark(this, entry)])
            };
            if let Some(own) = &shared.own {
                body.insert(0, marked(self, own));
                continue;
            }
            rewrite(&mut body, &mut |stmt, out| {
                if let Stmt::Store(access, _) | Stmt::Update(access, ..) = &stmt
                    && access.array == shared.array
                {
                    out.push(marked(self, &access.index));
                }
                out.push(stmt);
            });
        }
        body
    }

    fn is_in_range(&self, shared: &Shared, index: &Expr) -> Expr {
        index
            .clone()
            .op(Op::Lt, self.function.length(shared.array, index.span))
            .holds()
    }

    fn waiting_loop(
        &mut self,
        ordered: &Ordered,
        sharing: &Sharing,
        flags: ArrayId,
    ) -> Option<Program> {
        let counted = &ordered.counted;
        let definitions = Definitions::of(&counted.body);
        let mut needs = Block::new();
        let awaited =
            self.function
                .bind_mutable("awaited", Expr::usize(0, counted.span), &mut needs);
        let mut reading = Reading {
            ordered,
            definitions: &definitions,
            flags,
            awaited: &awaited,
            noted: Vec::new(),
        };
        let noting = reading.note_reads(self, &counted.body)?;
        let mut noting = ordered
            .unknown
            .slice(&noting, &|stmt| assigns(stmt, &awaited))
            .ok()?;
        self.function.rename_declared(&mut noting);
        needs.extend(noting);

        let mut body = counted.body.clone();
        replace_loads(&mut body, &|access| {
            let shared = reading.others_may_write(access)?;
            let [writer, before, now] = [shared.writers, shared.copy, shared.array].map(|array| {
                self.function.load(Access {
                    array,
                    ..access.clone()
                })
            });
            Some(
                writer
                    .op(Op::Gt, ordered.writer.clone())
                    .select(before, now),
            )
        });
        let is_ready = ExprKind::Op(Op::Test("is_ready"), vec![awaited.clone()]);
        needs.push(Stmt::when(
            Expr::new(is_ready, Ty::BOOL, counted.span),
            body,
        ));
        let mut program = self.nest(counted.with_body(needs), sharing, 0).ok()?;
        let Node::Loop(waiting) = &mut program[0] else {
            return None;
        };
        waiting.wavefront = Some(Wavefront {
            awaited: awaited.as_var()?,
            flags,
        });
        Some(program)
    }
}

/// Finds what an iteration reads of other iterations' elements.
struct Reading<'a> {
    ordered: &'a Ordered,
    definitions: &'a Definitions,
    flags: ArrayId,
    awaited: &'a Expr,
    /// The loads that are sure to have been noted when the code at hand runs.
    noted: Vec<Access>,
}

impl Reading<'_> {
    fn others_may_write(&self, load: &Access) -> Option<&Shared> {
        let shared = self
            .ordered
            .shared
            .iter()
            .find(|shared| shared.array == load.array)?;
        let is_own = shared
            .own
            .as_ref()
            .is_some_and(|own| self.definitions.same(own, &load.index));
        (!is_own).then_some(shared)
    }

    /// The block with a statement before each such load that raises `awaited` to its writer, if that is earlier and has not
    /// ended. `None` if the condition of a `while` has one.
    fn note_reads(&mut self, extractor: &mut Extractor<'_>, block: &[Stmt]) -> Option<Block> {
        let outside = self.noted.len();
        let mut out = Block::new();
        for stmt in block {
            let mut stmt = stmt.clone();
            let evaluated = Vec::from_iter(stmt.exprs().into_iter().cloned().map(Stmt::Discard));
            for load in accesses(&evaluated) {
                let is_noted = self.noted.iter().any(|known| {
                    known.array == load.array && self.definitions.same(&known.index, &load.index)
                });
                let Some(shared) = self.others_may_write(&load).filter(|_| !is_noted) else {
                    continue;
                };
                if matches!(stmt, Stmt::While(..)) {
                    return None;
                }
                out.push(self.note(extractor, shared, &load.index));
                if !self
                    .definitions
                    .effects
                    .disturbs(&self.definitions.resolve(&load.index))
                {
                    self.noted.push(load);
                }
            }
            for inner in stmt.blocks_mut() {
                *inner = self.note_reads(extractor, inner)?;
            }
            out.push(stmt);
        }
        self.noted.truncate(outside);
        Some(out)
    }

    fn note(&self, extractor: &mut Extractor<'_>, shared: &Shared, index: &Expr) -> Stmt {
        let function = &mut *extractor.function;
        let mut block = Block::new();
        let entry = function.access(shared.writers, index.clone(), index.span);
        let writer = function.bind("writer", function.load(entry), &mut block);
        let flag = function.access(self.flags, writer.clone(), index.span);
        let is_earlier = writer.clone().op_literal(Op::Ne, 0).op(
            Op::And,
            writer.clone().op(Op::Lt, self.ordered.writer.clone()),
        );
        let is_awaited = is_earlier.op(Op::And, function.load(flag).op_literal(Op::Eq, 0));
        block.push(Stmt::when(
            is_awaited,
            vec![Stmt::fold(self.awaited, Op::Max, writer)],
        ));
        Stmt::when(extractor.is_in_range(shared, index), block)
    }
}

fn assigns(stmt: &Stmt, variable: &Expr) -> bool {
    matches!(stmt, Stmt::Assign(target, _) if target.as_var() == variable.as_var())
}
