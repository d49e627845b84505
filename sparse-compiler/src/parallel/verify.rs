//! Checks what the parallel IR's types cannot: that a loop shares no more than it says.

use super::{Combiner, Loop, Node, choose, serialize, visit};
use crate::analysis::{Recurrence, Step, Touch, touches};
use crate::serial::{self, Effects, Function, Stmt, Ty};

pub fn program(function: &Function, program: &[Node]) -> Result<(), String> {
    for is_wide in [true, false] {
        let body = serialize(&choose(program.to_vec(), is_wide));
        serial::verify::function(&Function {
            body,
            ..function.clone()
        })?;
    }
    let mut outcome = Ok(());
    visit(program, &mut |node| {
        let own = match node {
            Node::Loop(inner) => parallel_loop(function, inner)
                .map_err(|flaw| format!("`{}` {flaw}", inner.source.header)),
            Node::Serial(block) if block.iter().any(|stmt| stmt.jumps(&mut |_| true)) => {
                Err("a jump leaves its node".to_owned())
            }
            _ => Ok(()),
        };
        outcome = outcome.clone().and(own);
    });
    outcome
}

fn parallel_loop(function: &Function, inner: &Loop) -> Result<(), String> {
    let require = |holds: bool, flaw: &str| if holds { Ok(()) } else { Err(flaw.to_owned()) };
    let body = serialize(&inner.body);
    let effects = Effects::of(&body);
    for bound in [&inner.start, &inner.end] {
        require(
            bound.is_simple() && bound.ty == Ty::USIZE,
            "has a bound that is not a simple `usize`",
        )?;
        require(!effects.disturbs(bound), "changes its own bound")?;
    }
    if inner.order.is_in_turn() {
        return Ok(());
    }
    for var in effects.assigned_outside() {
        let name = &function.vars[var].name;
        let declared = inner
            .reductions
            .iter()
            .chain(inner.totals())
            .find(|own| own.var == var);
        let (Some(declared), Some(recurrence)) = (declared, Recurrence::of(&body, var)) else {
            return Err(format!("carries `{name}`"));
        };
        let step = match declared.operator {
            Combiner::Fold(fold) => Step::Fold(fold),
            Combiner::Operator(id) => Step::Operator {
                id,
                is_reversed: false,
            },
        };
        require(
            recurrence.step() == step,
            &format!("changes `{name}` with another operator"),
        )?;
        let is_total = inner.totals().iter().any(|total| total.var == var);
        require(
            is_total || recurrence.read.is_none(),
            &format!("reads its reduction `{name}`"),
        )?;
    }
    for &array in &inner.accumulated {
        let all = touches(&body, array);
        require(
            all.is_empty() || Touch::common_fold(&all).is_some(),
            "does more than accumulate",
        )?;
    }
    let count: &[Stmt] = inner.scan.as_ref().map_or(&[], |scan| &scan.count);
    require(!Effects::of(count).writes(), "stores while it counts")
}
