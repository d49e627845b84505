//! A loop on its way to being parallel, and the order of the steps that take it there.

use super::counting::Counting;
use super::keyed::number_inner_loops;
use super::nest::pass;
use super::sharing::Sharing;
use super::{Dependence, Extractor, elements};
use crate::analysis::{Effort, ownership};
use crate::parallel::{Combiner, Node, Program, Reduction, join, outermost_loops, serial};
use crate::serial::{Adapter, Block, Effects, Expr, Fold, For, Function, OperatorId, Stmt};
use crate::simplify;

/// `before`, the loop and `after` together always mean what the user's loop does.
#[derive(Clone)]
pub struct Candidate {
    pub before: Block,
    /// With the user's range, which says most about its variable.
    pub written: For,
    pub counting: Counting,
    pub after: Block,
    /// The operators that order this loop's own iterations by their numbers, and so commute.
    pub numbered: Vec<OperatorId>,
    /// Flags, each with the body of a loop that raises it if the rewritten loop cannot be trusted.
    pub doubts: Vec<(Expr, Block)>,
    /// How many parallel loops stand around it.
    pub depth: usize,
    /// Whether its iterations may be sorted by a key, which is the last resort.
    pub may_group: bool,
}

impl Candidate {
    pub fn new(function: &mut Function, mut written: For, depth: usize) -> Self {
        let mut before = Block::new();
        let counting = Counting::new(function, &mut written, &mut before);
        Self {
            before,
            written,
            counting,
            after: Block::new(),
            numbered: Vec::new(),
            doubts: Vec::new(),
            depth,
            may_group: false,
        }
    }

    /// The loop with this body, counting upwards in `usize`.
    pub fn counted(&self, body: Block) -> For {
        self.counting.apply(&self.written, body)
    }

    /// Puts statements after the loop, ahead of those that earlier steps left there.
    pub fn then(&mut self, statements: Block) {
        self.after.splice(..0, statements);
    }
}

impl Extractor<'_> {
    pub(super) fn parallelize(
        &mut self,
        written: &For,
        depth: usize,
    ) -> Result<Program, Dependence> {
        if written
            .body
            .iter()
            .any(|stmt| stmt.jumps(&mut |jump| matches!(jump, Stmt::Continue)))
        {
            return Err(Dependence {
                cause: "it has too many `continue`s to be analysed".to_owned(),
                span: written.span,
                other: None,
                is_allowed: true,
            });
        }
        if let Some(exit) = written.exit() {
            return self.search(written, exit, depth);
        }
        // Where the order does not matter, going forwards keeps the checks of indices ahead of the loop.
        if let [Adapter::Rev] = written.adapters[..] {
            let forwards = For {
                adapters: Vec::new(),
                ..written.clone()
            };
            let mut candidate = Candidate::new(self.function, forwards, depth);
            elements::promote(self.function, &mut candidate);
            if self.has_no_order(&candidate) {
                return self.finish(candidate);
            }
        }
        let mut candidate = Candidate::new(self.function, written.clone(), depth);
        elements::promote(self.function, &mut candidate);
        let mut carrying = candidate.clone();
        let carrying = elements::carry(self.function, &mut carrying).then_some(carrying);
        if let Some(Ok(program)) = carrying.clone().map(|own| self.finish(own)) {
            return Ok(program);
        }
        let dependence = match self.finish(candidate.clone()) {
            Ok(program) => return Ok(program),
            Err(dependence) => dependence,
        };
        let forms = Vec::from_iter([candidate].into_iter().chain(carrying));
        for mut regrouped in forms.clone() {
            if self.regroup_updates(&mut regrouped)
                && let Ok(program) = self.finish(regrouped)
            {
                return Ok(program);
            }
        }
        if depth > 0 {
            return Err(dependence);
        }
        let mut limit = None;
        let mut numbered = forms.clone();
        numbered.retain_mut(|form| number_inner_loops(self.function, &mut form.written.body));
        for mut grouped in forms.into_iter().chain(numbered) {
            grouped.may_group = true;
            match self.finish(grouped) {
                Ok(program) => return Ok(program),
                Err(other) => limit = limit.or(other.is_allowed.then_some(other)),
            }
        }
        Err(limit.unwrap_or(dependence))
    }

    /// Makes accumulations of stores such as `a[e] = a[e] - u + v`, where iterations share elements. Tells whether there was any.
    fn regroup_updates(&mut self, candidate: &mut Candidate) -> bool {
        let mut shared = Effects::of(&candidate.written.body).stored;
        shared.retain(|&array| {
            ownership(
                self.function,
                &self.around,
                &candidate.written,
                array,
                Effort::Layout,
            )
            .is_err()
        });
        simplify::regroup_updates(&mut candidate.written.body, &shared)
    }

    fn finish(&mut self, mut candidate: Candidate) -> Result<Program, Dependence> {
        let as_written = candidate.counted(candidate.written.body.clone());
        let after = std::mem::take(&mut candidate.after);
        self.pack_selections(&mut candidate);
        self.pack_operators(&mut candidate);
        self.host.learn(self.function, &candidate.before);
        let mut program = join([self.versions(&candidate)?, serial(candidate.after.clone())]);
        for (doubt, tests) in &candidate.doubts {
            program =
                self.unless_in_doubt(&candidate, (doubt, tests), program, as_written.clone())?;
        }
        // An operator costs a few threads more in each short row than it gains them in a long one.
        if candidate.depth > 0 && has_operator(&program) {
            let narrow = serial(vec![Stmt::For(Box::new(as_written))]);
            program = vec![Node::Either {
                wide: program,
                narrow,
            }];
        }
        Ok(join([serial(candidate.before), program, serial(after)]))
    }

    fn unless_in_doubt(
        &mut self,
        candidate: &Candidate,
        (doubt, tests): (&Expr, &Block),
        trusted: Program,
        mut as_written: For,
    ) -> Result<Program, Dependence> {
        let any = doubt.as_var().map(|var| Reduction::by(Fold::Or, var));
        let sharing = Sharing {
            reductions: any.into_iter().collect(),
            ..Sharing::default()
        };
        let tests = self.nest(
            pass(&as_written, "test", candidate.counted(tests.clone()).body),
            &sharing,
            candidate.depth,
        )?;
        as_written.source.header.clear();
        let alone = serial(vec![Stmt::For(Box::new(as_written))]);
        Ok(join([tests, vec![Node::If(doubt.clone(), alone, trusted)]]))
    }
}

fn has_operator(program: &[Node]) -> bool {
    let loops = outermost_loops(program);
    let mut reductions = loops.iter().flat_map(|inner| &inner.reductions);
    reductions.any(|reduction| matches!(reduction.operator, Combiner::Operator(_)))
}
