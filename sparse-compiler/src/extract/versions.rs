//! Where a proof leaves conditions, makes a fast version of the loop and a safe one, and the test that chooses.
//!
//! A condition on sizes is an `if`. One on data needs an inspection: a loop that only tests it. For a scatter the fast
//! version can be the inspection too, since the safe one rewrites all that it wrote.

use super::candidate::Candidate;
use super::keyed::number_inner_loops;
use super::sharing::{Sharing, Write};
use super::{Dependence, Extractor, has_ragged_loop};
use crate::analysis::{Condition, Effort, Unknown};
use crate::checks::forbid_overflow_in_indices;
use crate::parallel::{self, Node, Program, Reduction, join, serial};
use crate::serial::{Block, Effects, Expr, ExprKind, Fold, For, Mark, Op, Stmt, Ty, rewrite};

/// Random keys rise this often in a row once in 5,040 loops.
const PROBES: i128 = 6;
/// A shorter loop than this loses little by being tried in vain.
const LONG_LOOP: i128 = 1 << 16;

impl Extractor<'_> {
    pub(super) fn versions(&mut self, candidate: &Candidate) -> Result<Program, Dependence> {
        if candidate.depth > 0 {
            let sharing = self.sharing(candidate, Effort::Static, false)?;
            return self.version(candidate, &candidate.written.body, &sharing);
        }
        let safe = self.sharing(candidate, Effort::Static, false);
        // If one thread would be left with the loop, no condition is added that it can do without.
        let fast = self.sharing(candidate, Effort::Keys, safe.is_ok())?;
        if let Err(dependence) = &safe
            && fast
                .proof()
                .conditions
                .iter()
                .any(|condition| only_suits_tiny_sizes(condition.expr()))
        {
            return Err(Dependence {
                is_allowed: true,
                ..dependence.clone()
            });
        }
        let checks = self.check_distinct(&fast.proof().distinct, candidate.written.span);
        let chosen = if fast.proof().conditions.is_empty() {
            self.version(candidate, &candidate.written.body, &fast)?
        } else {
            self.fast_or_safe(candidate, &fast, safe)?
        };
        Ok(join([checks, chosen]))
    }

    fn fast_or_safe(
        &mut self,
        candidate: &Candidate,
        fast: &Sharing,
        safe: Result<Sharing, Dependence>,
    ) -> Result<Program, Dependence> {
        let body = &candidate.written.body;
        // If both versions sort by key, a test would only double the code. What is left after the sort has its own.
        if !fast
            .arrays(|write| matches!(write, Write::Keyed))
            .is_empty()
            && let Ok(safe) = &safe
            && let Ok(program) = self.version(candidate, body, safe)
        {
            return Ok(program);
        }
        let conditions = fast.proof().conditions;
        let is_at_launch = |condition: &Condition| matches!(condition, Condition::Launch(_));
        let at_launch = Expr::all(
            conditions
                .iter()
                .filter(|own| is_at_launch(own))
                .map(|own| own.expr().clone()),
        );
        let mut test = Block::new();
        let mut inspection = Program::new();
        let passed = match at_launch {
            Some(passed) if conditions.iter().all(is_at_launch) => passed,
            at_launch => {
                let so_far = at_launch.unwrap_or(Expr::bool(true, candidate.written.span));
                let passed = self.function.bind_mutable("apart", so_far, &mut test);
                match self.inspection(candidate, &conditions, &passed) {
                    Some(program) => inspection = program,
                    None => return self.version(candidate, body, &safe?),
                }
                passed
            }
        };
        let fast_version = match (self.version(candidate, body, fast), &safe) {
            (Err(_), Ok(safe)) => return self.version(candidate, body, safe),
            (fast_version, _) => fast_version?,
        };
        let safe_version = match safe
            .as_ref()
            .map(|safe| self.version(candidate, body, safe))
        {
            Ok(Ok(program)) => program,
            _ => self.last_resort(candidate, !inspection.is_empty()),
        };
        let mut optimistic = None;
        if let Ok(safe) = safe
            && !inspection.is_empty()
        {
            optimistic = self.optimistic(candidate, fast, &safe, &passed);
            inspection = after_probe(
                self.probe(candidate, &conditions, &passed),
                &passed,
                inspection,
            );
        }
        let narrow = join([
            inspection,
            vec![Node::If(passed, fast_version, safe_version)],
        ]);
        let chosen = match optimistic {
            Some(wide) => vec![Node::Either { wide, narrow }],
            None => narrow,
        };
        Ok(join([serial(test), chosen]))
    }

    /// The version for a loop whose test has failed, and that has no safe one as it stands.
    fn last_resort(&mut self, candidate: &Candidate, tests_data: bool) -> Program {
        let written = &candidate.written;
        // A dense loop at a loaded place, as in `a[key[i] + j]`, may well overlap others. Rows at loaded offsets seldom do,
        // and each launch would pay for the idle sort.
        if tests_data && !candidate.may_group && !has_ragged_loop(written) {
            let mut grouped = candidate.clone();
            grouped.may_group = true;
            number_inner_loops(self.function, &mut grouped.written.body);
            if let Ok(sharing) = self.sharing(&grouped, Effort::Static, false)
                && let Ok(program) = self.version(&grouped, &grouped.written.body, &sharing)
            {
                return program;
            }
        }
        if written.source.mark == Some(Mark::Ordered)
            && let Some(program) = self.wavefront(written)
        {
            return program;
        }
        let alone = candidate.counted(written.body.clone());
        self.stays_serial(&alone, "the test for the parallel version failed");
        serial(vec![Stmt::For(Box::new(alone))])
    }

    /// One version, for which the sharing is taken as true.
    pub(super) fn version(
        &mut self,
        candidate: &Candidate,
        body: &Block,
        sharing: &Sharing,
    ) -> Result<Program, Dependence> {
        for array in sharing.arrays(|write| matches!(write, Write::Accumulate(_))) {
            if self.steps_both_ways(body, array) {
                return self.version_with_net_changes(candidate, body, sharing, array);
            }
        }
        let mut body = body.clone();
        for array in sharing
            .arrays(|write| matches!(write, Write::Owned(proof) if proof.needs_exact_indices))
        {
            forbid_overflow_in_indices(self.function, &mut body, array);
        }
        let counted = candidate.counted(body);
        if !sharing
            .arrays(|write| matches!(write, Write::Keyed))
            .is_empty()
        {
            return self.group_by_key(candidate, counted, sharing);
        }
        let mut program = self.scatter_or_nest(counted.clone(), sharing, candidate.depth)?;
        if candidate.depth == 0
            && let Some(wide) = self.maps_in_batches(&counted, sharing)
        {
            let narrow = program;
            program = vec![Node::Either { wide, narrow }];
        }
        self.check_independent(candidate, counted, sharing, program)
    }

    /// A loop that clears `passed` unless the conditions hold. `None` if they depend on what the loop writes.
    fn inspection(
        &mut self,
        candidate: &Candidate,
        conditions: &[Condition],
        passed: &Expr,
    ) -> Option<Program> {
        let effects = Effects::of(&candidate.written.body);
        let unknown = Unknown {
            vars: effects.assigned_outside().collect(),
            arrays: effects.stored,
            ..Unknown::default()
        };
        let is_test = |stmt: &Stmt| stmt.assigns(passed);
        let needs_body = conditions
            .iter()
            .any(|condition| matches!(condition, Condition::Access(..)));
        let body = if needs_body {
            &candidate.written.body[..]
        } else {
            &[]
        };
        let tests = unknown
            .slice(&with_tests(body, conditions, passed), &is_test)
            .ok()?;
        let mut inspection = candidate.counted(tests);
        inspection.source.header = format!("test of `{}`", inspection.source.header);
        let sharing = Sharing {
            reductions: vec![all_of(passed)?],
            ..Sharing::default()
        };
        self.nest(inspection, &sharing, 0).ok()
    }

    /// The fast version with the tests in it, and then, if they failed, the scatters once more in their order.
    fn optimistic(
        &mut self,
        candidate: &Candidate,
        fast: &Sharing,
        safe: &Sharing,
        passed: &Expr,
    ) -> Option<Program> {
        let body = &candidate.written.body;
        let unsure = fast
            .arrays(|write| matches!(write, Write::Owned(proof) if !proof.conditions.is_empty()));
        let is_scatter = |array| matches!(safe.writes[array], Write::Scatter);
        if !unsure.iter().all(is_scatter) || !fast.totals.is_empty() {
            return None;
        }
        let unknown = Unknown {
            vars: fast.carried().collect(),
            arrays: fast.writes.keys().copied().collect(),
            ..Unknown::default()
        };
        let is_unsure =
            |stmt: &Stmt| matches!(stmt, Stmt::Store(access, _) if unsure.contains(&access.array));
        // A loop that does nothing else need not be tried if its first keys meet.
        let does_more = unsure.len() < fast.writes.len()
            || !fast.reductions.is_empty()
            || Effects::of(body).prints;
        let probe = if does_more {
            None
        } else {
            self.probe(candidate, &fast.proof().conditions, passed)
        };
        let stores = match probe {
            Some(_) => body.clone(),
            None => unknown.slice(body, &is_unsure).ok()?,
        };
        let scatters = Sharing {
            writes: unsure
                .iter()
                .map(|&array| (array, Write::Scatter))
                .collect(),
            ..Sharing::default()
        };
        let again = self.version(candidate, &stores, &scatters).ok()?;

        let mut testing = fast.clone();
        testing.reductions.push(all_of(passed)?);
        let first = self
            .version(
                candidate,
                &with_tests(body, &fast.proof().conditions, passed),
                &testing,
            )
            .ok()?;
        let first = after_probe(probe, passed, first);
        Some(join([
            first,
            vec![Node::If(passed.clone().negation(), again, Program::new())],
        ]))
    }

    /// Tests the first few iterations of a long loop. `None` if the conditions need its body.
    fn probe(
        &mut self,
        candidate: &Candidate,
        conditions: &[Condition],
        passed: &Expr,
    ) -> Option<Stmt> {
        let (counting, span) = (&candidate.counting, candidate.written.span);
        let needs_body = |condition: &Condition| matches!(condition, Condition::Access(..));
        if conditions.iter().any(needs_body) {
            return None;
        }
        let var = self.function.temporary("probe", Ty::USIZE, span);
        let iteration = counting
            .start
            .clone()
            .op(Op::WrappingAdd, self.function.read(var, span));
        let tests = candidate.counted(with_tests(&[], conditions, passed)).body;
        let body = [vec![Stmt::Let(counting.var, Some(iteration))], tests].concat();
        let probe = For::plain(
            var,
            Expr::usize(0, span),
            Expr::usize(PROBES, span),
            body,
            span,
        );
        let is_long = parallel::count(&counting.start, &counting.end).op_literal(Op::Ge, LONG_LOOP);
        Some(Stmt::when(is_long, vec![Stmt::For(Box::new(probe))]))
    }
}

/// The program, unless the probe has cleared `passed`.
fn after_probe(probe: Option<Stmt>, passed: &Expr, program: Program) -> Program {
    match probe {
        Some(probe) => vec![
            Node::Serial(vec![probe]),
            Node::If(passed.clone(), program, Program::new()),
        ],
        None => program,
    }
}

/// Whether the condition is one such as `width <= 2`. A stencil in place passes that only where it has nothing to do.
fn only_suits_tiny_sizes(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Holds(inner) => only_suits_tiny_sizes(inner),
        ExprKind::Op(Op::And | Op::BitAnd, both) => both.iter().any(only_suits_tiny_sizes),
        ExprKind::Op(Op::Or | Op::BitOr, both) => both.iter().all(only_suits_tiny_sizes),
        ExprKind::Op(Op::Le | Op::Lt, both) => {
            matches!(both[1].kind, ExprKind::Int(..=2))
                && !both[0].is_constant()
                && Effects::of(&[Stmt::Discard(both[0].clone())])
                    .loaded
                    .is_empty()
        }
        _ => false,
    }
}

fn all_of(flag: &Expr) -> Option<Reduction> {
    Some(Reduction::by(Fold::And, flag.as_var()?))
}

/// The body with `passed &= condition` wherever a condition is to hold.
fn with_tests(body: &[Stmt], conditions: &[Condition], passed: &Expr) -> Block {
    let test = |condition: &Condition| Stmt::fold(passed, Op::BitAnd, condition.expr().clone());
    let mut tested = body.to_vec();
    rewrite(&mut tested, &mut |mut stmt, out| {
        let mut sites = Vec::new();
        stmt.own_accesses(&mut |access| sites.push(access.site));
        let is_here = |condition: &&Condition| matches!(condition, Condition::Access(site, _) if sites.contains(site));
        out.extend(conditions.iter().filter(is_here).map(test));
        out.push(stmt);
    });
    tested.extend(
        conditions
            .iter()
            .filter(|condition| matches!(condition, Condition::Iteration(_)))
            .map(test),
    );
    tested
}
