//! Keyed updates that only choose between the element and a candidate. They are associative, so a key's events can be scanned.
//!
//! | update | the later of two candidates is chosen |
//! |---|---|
//! | `if x < dist[v] { dist[v] = x }` | if it passes the comparison with the earlier |
//! | `if depth[v] < 0 { depth[v] = x }` | if the earlier passes the test |
//!
//! The scan's state is a tuple of a tag, as in `operators.rs`, the value, and whether that passes the test.

use crate::analysis::{Definitions, same_number};
use crate::extract::Extractor;
use crate::extract::elements::replace_loads;
use crate::extract::operators::{PLAIN, SPECIAL, combine, unless_empty};
use crate::serial::{
    ArrayId, Block, Effects, Expr, ExprKind, For, Op, OperatorId, Stmt, Storage, Ty, VarId,
};

/// Its expressions depend on the loops' own variables, and on nothing that the loop writes.
pub struct Choice {
    /// An event has a candidate only if these hold.
    guards: Vec<Expr>,
    candidate: Expr,
    rule: Rule,
}

enum Rule {
    /// `candidate op element`.
    Comparison(Op),
    /// A condition on this variable, which stands for the element.
    Test(VarId, Expr),
}

/// How a scan follows one element through its key's events.
pub struct Following {
    pub declaration: Block,
    pub value: Expr,
    /// Begins anew from the element.
    pub restart: Stmt,
    pub steps: Block,
}

impl Extractor<'_> {
    /// `inner` is the variable of the loop whose iterations are the events, if that is not `counted`.
    pub(super) fn choice(
        &mut self,
        counted: &For,
        inner: Option<VarId>,
        array: ArrayId,
    ) -> Option<Choice> {
        let declared = self.function.arrays[array].clone();
        (declared.storage == Storage::Elements).then_some(())?;
        let element = self
            .function
            .temporary(&declared.name, declared.element, counted.span);
        let mut body = counted.body.clone();
        let as_variable = self.function.read(element, counted.span);
        replace_loads(&mut body, &|load| {
            (load.array == array).then(|| as_variable.clone())
        });
        let (conditions, value) = only_store(&body, array, inner)?;

        let definitions = Definitions::of(&body);
        let candidate = definitions.resolve(&value);
        let conjuncts = conditions
            .iter()
            .flat_map(|own| definitions.resolve(own).conjuncts());
        let (tests, guards): (Vec<Expr>, _) = conjuncts.partition(|own| own.reads(element));
        let test = Expr::all(tests)?;
        let is_known = |expr: &Expr| {
            let is_local = |&var: &VarId| Some(var) != inner && expr.reads(var);
            !definitions.effects.disturbs(expr)
                && !definitions.effects.declared.iter().any(is_local)
        };
        if candidate.reads(element) || ![&candidate, &test].into_iter().chain(&guards).all(is_known)
        {
            return None;
        }
        let is_of_event =
            test.may_fault() || test.reads(counted.var) || inner.is_some_and(|var| test.reads(var));
        let rule = match comparison(&test, element, &candidate) {
            Some(op) => Rule::Comparison(op),
            None if is_of_event => return None,
            None => Rule::Test(element, test),
        };
        Some(Choice {
            guards,
            candidate,
            rule,
        })
    }

    /// `event` is the loop's body for one event, which gives the loops' variables their values.
    pub(super) fn follow_choice(
        &mut self,
        choice: &Choice,
        event: &[Stmt],
        element: Expr,
    ) -> Option<Following> {
        let span = element.span;
        let definitions = Definitions::of(event);
        let of_event = |expr: &Expr| {
            let resolved = definitions.resolve(expr);
            let is_open = definitions
                .effects
                .declared
                .iter()
                .any(|&var| resolved.reads(var));
            (!is_open).then_some(resolved)
        };
        let guards: Vec<Expr> = choice.guards.iter().map(of_event).collect::<Option<_>>()?;
        let candidate = of_event(&choice.candidate)?;
        let tagged = |tag: i128, value: &Expr| {
            let passes = match &choice.rule {
                Rule::Comparison(_) => Expr::bool(false, span),
                Rule::Test(var, test) => {
                    test.substituted(&|own| (own == *var).then(|| value.clone()))
                }
            };
            Expr::tuple(vec![Expr::usize(tag, span), value.clone(), passes], span)
        };
        let first = tagged(SPECIAL, &element);
        let nothing = Expr::zero(&first.ty, span);
        let operator = self.choosing_operator(&choice.rule, &first);
        let mut declaration = Block::new();
        let state = self
            .function
            .bind_mutable("chosen", nothing.clone(), &mut declaration);

        let (mut steps, mut offering) = (Block::new(), Block::new());
        let offer = self.function.bind_mutable("offer", nothing, &mut steps);
        let candidate = self.function.bind("candidate", candidate, &mut offering);
        let offered = Stmt::Assign(offer.clone(), tagged(PLAIN, &candidate));
        offering.push(match choice.rule {
            // NaN never wins a comparison.
            Rule::Comparison(_) => {
                Stmt::when(candidate.clone().op(Op::Eq, candidate), vec![offered])
            }
            Rule::Test(..) => offered,
        });
        if let Some(guard) = Expr::all(guards) {
            offering = vec![Stmt::when(guard, offering)];
        }
        // The serial loop may not get as far as a fault in here. If it does, the replay meets that fault.
        let passed = self.function.temporary("passed", Ty::BOOL, span);
        steps.push(Stmt::Try(offering, passed));
        steps.push(Stmt::when(
            self.function.read(passed, span),
            vec![combine(&state, operator, offer)],
        ));
        Some(Following {
            declaration,
            value: state.field(1),
            restart: combine(&state, operator, first),
            steps,
        })
    }

    fn choosing_operator(&mut self, rule: &Rule, like: &Expr) -> OperatorId {
        let span = like.span;
        self.combiner(
            "choice with restarts",
            &like.ty,
            span,
            |_, [earlier, later], _| {
                let wins = match *rule {
                    Rule::Comparison(op) => later.field(1).op(op, earlier.field(1)),
                    Rule::Test(..) => earlier.field(2),
                };
                let replaced =
                    Expr::tuple(vec![earlier.field(0), later.field(1), later.field(2)], span);
                let restarts = later.field(0).op_literal(Op::Eq, SPECIAL);
                let joined = restarts.select(later.clone(), wins.select(replaced, earlier.clone()));
                unless_empty(&earlier, &later, joined)
            },
        )
    }
}

/// The conditions around the block's one write to the array, and the value, if that is a store in no loop but the `inner` one.
fn only_store(block: &[Stmt], array: ArrayId, inner: Option<VarId>) -> Option<(Vec<Expr>, Expr)> {
    let writes = |block: &[Stmt]| Effects::of(block).stored.contains(&array);
    let writers = Vec::from_iter(
        block
            .iter()
            .filter(|&stmt| writes(std::slice::from_ref(stmt))),
    );
    if block.iter().any(|stmt| stmt.jumps(&mut |_| true)) {
        return None;
    }
    let (condition, branch) = match writers[..] {
        [Stmt::Store(_, value)] => return Some((Vec::new(), value.clone())),
        [Stmt::For(own)] if Some(own.var) == inner => return only_store(&own.body, array, inner),
        [Stmt::If(condition, then, otherwise)] if !writes(otherwise) => (condition.clone(), then),
        [Stmt::If(condition, then, otherwise)] if !writes(then) => {
            (condition.clone().opposite(), otherwise)
        }
        _ => return None,
    };
    let (mut conditions, value) = only_store(branch, array, inner)?;
    conditions.insert(0, condition);
    Some((conditions, value))
}

/// The `op` for which the test is `candidate op element`.
fn comparison(test: &Expr, element: VarId, candidate: &Expr) -> Option<Op> {
    let ExprKind::Op(op, sides) = &test.kind else {
        return None;
    };
    let mirrored = match op {
        Op::Lt => Op::Gt,
        Op::Le => Op::Ge,
        Op::Gt => Op::Lt,
        Op::Ge => Op::Le,
        _ => return None,
    };
    let is_pair =
        |left: &Expr, right: &Expr| same_number(left, candidate) && right.as_var() == Some(element);
    if is_pair(&sides[0], &sides[1]) {
        Some(*op)
    } else {
        is_pair(&sides[1], &sides[0]).then_some(mirrored)
    }
}
