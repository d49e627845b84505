//! Decides how a function runs. It rewrites the IR until every check is explicit, so that no printer decides a meaning.
//!
//! For each top-level loop, `parallel` strings the steps together: `bounds` gives the host its range, `ragged` finds the
//! loops over offsets, `folds` and `totals` classify the variables that it changes, `writes` and `owned` the arrays,
//! `spread` picks the ragged loops that run in parallel, and `along` and `strides` place the checks. `stages` then deals
//! out the scalar statements.

mod along;
mod bounds;
mod filled;
mod folds;
mod inexact;
mod owned;
mod parallel;
mod poly;
mod positions;
mod preload;
mod ragged;
mod spread;
mod stages;
mod strides;
mod totals;
mod updates;
mod values;
mod writes;

pub use along::shift;
pub use filled::{Filled, filled};

use crate::errors::{Errors, Failed};
use crate::serial::{
    ArrayId, Block, Effects, Expr, Fold, For, Function, Preload, Stmt, VarId, visit, visit_exprs,
};
use proc_macro2::Span;
use values::Values;

pub struct Plan {
    pub stages: Vec<Stage>,
    /// The variables that pass from one block of a stage to another, or to a later stage.
    pub state: Vec<VarId>,
    /// For each array that the planner added, the parallel loop with an element for each iteration.
    pub temporaries: Vec<usize>,
    pub requirements: Vec<Requirement>,
    pub explanation: String,
}

/// A parallel loop with the scalar statements that ride along with it, or scalar statements alone.
#[derive(Default)]
pub struct Stage {
    /// Each thread runs these for itself; with no loop, there is one thread.
    pub before: Block,
    pub parallel: Option<Parallel>,
    /// One thread runs these when the loop's totals are known.
    pub after: Block,
    /// Whether it takes the state from the stage before, and hands it to the next.
    pub resumes: bool,
    pub saves: bool,
}

pub struct Parallel {
    /// Counts in `usize` from `start` to before `end`, which are variables or literals.
    pub var: VarId,
    pub start: Expr,
    pub end: Expr,
    pub body: Block,
    /// What the host runs to know the range, and to check leading dimensions.
    pub sizes: Block,
    pub folds: Vec<(VarId, Fold)>,
    pub schedule: Schedule,
    /// The offsets of the first ragged loop whose rows are the iterations themselves.
    pub offsets: Option<ArrayId>,
    /// Whether all spread loops run over those rows.
    pub alone: bool,
    pub preload: Option<Preload>,
}

pub enum Schedule {
    Map,
    /// `count` is the part of the body that adds to the running totals.
    Scan {
        totals: Vec<VarId>,
        count: Block,
    },
    /// Some ragged loops are spread. If it `splits`, there is one, and tiles may cut its rows.
    Rows {
        splits: bool,
    },
}

/// A polynomial in the user's constants that may not be negative. Only rustc knows their values.
pub struct Requirement {
    pub terms: Vec<(i128, Vec<usize>)>,
    pub message: String,
    pub span: Span,
}

impl Parallel {
    pub fn spread_loops(&self) -> impl Iterator<Item = &For> {
        self.body.iter().filter_map(|stmt| match stmt {
            Stmt::For(inner) if inner.spread.is_some() => Some(&**inner),
            _ => None,
        })
    }

    pub fn totals(&self) -> Vec<(VarId, Fold)> {
        match &self.schedule {
            Schedule::Scan { totals, .. } => {
                totals.iter().map(|&total| (total, Fold::Sum)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether what a GPU's thread runs, an iteration or else an entry, has loops of its own.
    pub fn has_loops(&self) -> bool {
        match self.schedule {
            Schedule::Rows { .. } => self
                .spread_loops()
                .any(|inner| Effects::of(&inner.body).loops),
            _ => Effects::of(&self.body).loops,
        }
    }

    /// Whether its entries' code is short enough for a schedule to hold more copies of it. For longer code they would double
    /// the time to compile, and gain little.
    pub fn has_small_entries(&self) -> bool {
        const MOST_NODES: usize = 32;
        let mut nodes = 0;
        for inner in self.spread_loops() {
            let effects = Effects::of(&inner.body);
            if effects.loops {
                return false;
            }
            visit_exprs(&inner.body, &mut |_| nodes += 1);
        }
        nodes <= MOST_NODES
    }

    /// Iterations, or entries, that a GPU's thread runs together. Four loads in flight reach the memory's limit, but loops
    /// would only run one after the other, unless they stand in a branch.
    pub fn group(&self) -> u64 {
        let loops = |body: &Block, preload: &Option<Preload>| {
            Effects::of(body).loops
                && (preload.is_none()
                    || body
                        .iter()
                        .any(|stmt| matches!(stmt, Stmt::For(_) | Stmt::While(..))))
        };
        let loops = match self.schedule {
            Schedule::Rows { .. } => self.spread_loops().any(|inner| {
                inner
                    .spread
                    .iter()
                    .any(|spread| loops(&inner.body, &spread.preload))
            }),
            _ => loops(&self.body, &self.preload),
        };
        if loops { 1 } else { 4 }
    }
}

struct Planner<'a> {
    function: &'a mut Function,
    errors: &'a mut Errors,
    host: bounds::Host,
    /// The top-level `let`s so far.
    lets: Block,
    /// Each loop so far: the scalar statements before it, those that check its range, and itself.
    loops: Vec<(Block, Block, Parallel)>,
    /// The scalar statements since the last loop.
    scalars: Block,
    temporaries: Vec<usize>,
    requirements: Vec<Requirement>,
    explanation: String,
}

pub fn kernel(function: &mut Function, errors: &mut Errors) -> Result<Plan, Failed> {
    positions::name_subscripts(function);
    let mut body = std::mem::take(&mut function.body);
    bounds::forbid_overflow(function, &mut body);
    let mut planner = Planner {
        host: bounds::Host::new(function),
        function,
        errors,
        lets: Vec::new(),
        loops: Vec::new(),
        scalars: Vec::new(),
        temporaries: Vec::new(),
        requirements: Vec::new(),
        explanation: String::new(),
    };
    let mut outcome = Ok(());
    for stmt in body {
        match stmt {
            Stmt::For(top) => outcome = planner.top_loop(*top).and(outcome),
            scalar => planner.scalar(scalar),
        }
    }
    outcome?;
    if planner.loops.is_empty() {
        planner.explain(
            0,
            "There is no parallel loop: one thread runs the statements.",
        );
    }
    inexact::pass_from_host(planner.function, &mut planner.loops);
    let (stages, state) = stages::arrange(planner.loops, planner.scalars);
    Ok(Plan {
        stages,
        state,
        temporaries: planner.temporaries,
        requirements: planner.requirements,
        explanation: planner.explanation,
    })
}

impl Planner<'_> {
    fn scalar(&mut self, stmt: Stmt) {
        if let Stmt::Let(var, Some(value)) = &stmt {
            self.host.learn(self.function, *var, value);
            self.lets.push(stmt.clone());
        }
        let mut block = vec![stmt];
        if Effects::of(&block).loops {
            visit(&block, &mut |stmt| {
                if let Stmt::For(inner) = stmt {
                    let name = self.name(inner.var);
                    self.explain(0, &format!("The loop over {name} runs serially in one thread, since it is not at the top level."));
                }
            });
            let values = Values::new(self.function, &self.lets, &block);
            ragged::mark(self.function, &values, &mut block);
        }
        updates::expand(self.function, &mut block, &|_| true);
        self.scalars.extend(block);
    }

    fn explain(&mut self, depth: usize, line: &str) {
        self.explanation
            .extend(["  ".repeat(depth).as_str(), line, "\n"]);
    }

    /// A variable's name, quoted for a message.
    fn name(&self, var: VarId) -> String {
        format!("`{}`", self.function.vars[var].name)
    }
}
