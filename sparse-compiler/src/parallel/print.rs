//! The parallel IR as text.

use super::{Columns, Combiner, Loop, Node, Operation, Order, Reduction};
use crate::serial::{ArrayId, Function, print};

pub fn program(function: &Function, program: &[Node], depth: usize) -> String {
    program
        .iter()
        .map(|inner| node(function, inner, depth))
        .collect()
}

fn node(function: &Function, node: &Node, depth: usize) -> String {
    let indent = "    ".repeat(depth);
    let expr = |expr| print::expr(function, expr);
    let braced = |head: String, body: &[Node]| {
        format!(
            "{indent}{head} {{\n{}{indent}}}\n",
            program(function, body, depth + 1)
        )
    };
    match node {
        Node::Serial(block) => print::block(function, block, depth),
        Node::Loop(inner) => braced(loop_head(function, inner), &inner.body),
        Node::If(condition, then, otherwise) if otherwise.is_empty() => {
            braced(format!("if {}", expr(condition)), then)
        }
        Node::If(condition, then, otherwise) => {
            braced(format!("if {}", expr(condition)), then) + &braced("else".to_owned(), otherwise)
        }
        Node::Rounds(rounds) => braced(
            format!("rounds while {}", expr(&rounds.proceed)),
            &rounds.body,
        ),
        Node::Alloc { array, len, body } => {
            let name = &function.arrays[*array].name;
            format!("{indent}alloc {name}[{}];\n", expr(len)) + &program(function, body, depth)
        }
        Node::Primitive(own) => format!("{indent}{};\n", operation(function, &own.operation)),
        Node::Either { wide, narrow } => {
            braced("either wide".to_owned(), wide) + &braced("or narrow".to_owned(), narrow)
        }
    }
}

fn operation(function: &Function, operation: &Operation) -> String {
    let name = |array: ArrayId| &function.arrays[array].name;
    let side = |columns: Columns| {
        let named = columns.named().into_iter();
        let present = named.filter_map(|(role, array)| Some(format!("{role}: {}", name(array?))));
        Vec::from_iter(present).join(", ")
    };
    match *operation {
        Operation::GroupBy { from, to } => format!("group ({}) into ({})", side(from), side(to)),
        Operation::Scatter {
            keys,
            values,
            target,
        } => {
            format!(
                "scatter {} to {} by {}",
                name(values),
                name(target),
                name(keys)
            )
        }
        Operation::ReduceByKey(own) => format!("reduce each row of {} by key", name(own.keys[0])),
        Operation::Remember {
            ref pairs,
            is_current,
            ..
        } => {
            let sources =
                Vec::from_iter(pairs.iter().map(|&[source, _]| name(source).as_str())).join(", ");
            format!("remember ({sources}) or clear {}", name(is_current))
        }
    }
}

fn loop_head(function: &Function, inner: &Loop) -> String {
    let expr = |expr| print::expr(function, expr);
    let name = |var| print::expr(function, &function.read(var, inner.span));
    let clause = |word: &str, reduction: &Reduction| {
        let operator = match reduction.operator {
            Combiner::Fold(fold) => fold.name().to_owned(),
            Combiner::Operator(id) => function.operators[id].name.clone(),
        };
        let order = if reduction.commutes { "" } else { ", in order" };
        format!(" {word}({}: {operator}{order})", name(reduction.var))
    };
    let mut head = format!(
        "parallel for {} in {}..{}",
        name(inner.var),
        expr(&inner.start),
        expr(&inner.end)
    );
    head.extend(
        inner
            .reductions
            .iter()
            .map(|reduction| clause("reduce", reduction)),
    );
    head.extend(inner.totals().iter().map(|total| clause("scan", total)));
    head.extend(
        inner
            .accumulated
            .iter()
            .map(|&array| format!(" accumulate({})", function.arrays[array].name)),
    );
    head + match inner.order {
        Order::Any => "",
        Order::InTurn => " in turn",
        Order::Levels(_) => " levels",
        Order::Wavefront(_) => " wavefront",
    }
}
