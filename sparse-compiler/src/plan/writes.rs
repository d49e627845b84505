//! Gives each array that a parallel loop writes its form, or refuses the loop.

use super::Planner;
use super::owned::{Owner, Proof, Prover};
use super::poly::Poly;
use super::values::Values;
use crate::errors::Failed;
use crate::serial::{ArrayId, Expr, ExprKind, Fold, For, Op, Prim, Promise, Stmt, Ty};
use proc_macro2::Span;
use std::collections::BTreeMap;

pub enum Form {
    Owned(Proof),
    Scatter,
    Accumulate(Fold),
    Independent,
}

pub type Forms = BTreeMap<ArrayId, Form>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Read,
    Write,
    Update(Op),
}

/// One access to an array.
pub struct Touch {
    pub kind: Kind,
    /// A helper that is given the array may read any element.
    pub index: Option<Expr>,
    pub span: Span,
    /// Whether it stands in no `if` and no inner loop.
    direct: bool,
}

pub fn touches(block: &[Stmt], array: ArrayId) -> Vec<Touch> {
    let mut found = Vec::new();
    for stmt in block {
        for expr in stmt.exprs() {
            expr.each(&mut |node| {
                if node.arrays().contains(&array) {
                    let index = if let ExprKind::Load(access) = &node.kind {
                        Some((*access.index).clone())
                    } else {
                        None
                    };
                    found.push(Touch {
                        kind: Kind::Read,
                        index,
                        span: node.span,
                        direct: true,
                    });
                }
            });
        }
        if let Stmt::Store(access, _) | Stmt::Update(access, ..) = stmt
            && access.array == array
        {
            let kind = if let Stmt::Update(_, op, _) = stmt {
                Kind::Update(*op)
            } else {
                Kind::Write
            };
            found.push(Touch {
                kind,
                index: Some((*access.index).clone()),
                span: access.span,
                direct: true,
            });
        }
        found.extend(
            stmt.blocks()
                .into_iter()
                .flat_map(|inner| touches(inner, array))
                .map(|touch| Touch {
                    direct: false,
                    ..touch
                }),
        );
    }
    found
}

pub fn indices<'t>(
    values: &Values,
    touches: impl IntoIterator<Item = &'t Touch>,
) -> Option<Vec<Poly>> {
    touches
        .into_iter()
        .map(|touch| Some(values.poly(touch.index.as_ref()?)))
        .collect()
}

/// The operator of these accesses, if all are updates with the same one.
pub fn common_fold(touches: &[Touch]) -> Option<Fold> {
    let fold = |touch: &Touch| {
        if let Kind::Update(op) = touch.kind {
            op.fold()
        } else {
            None
        }
    };
    fold(touches.first()?).filter(|&first| touches.iter().all(|touch| fold(touch) == Some(first)))
}

impl Planner<'_> {
    pub(super) fn classify_arrays(&mut self, top: &For, values: &Values) -> Result<Forms, Failed> {
        let forms: Vec<_> = values
            .effects
            .stored
            .iter()
            .map(|&array| Ok((array, self.classify_array(top, values, array)?)))
            .collect();
        forms.into_iter().collect()
    }

    fn classify_array(
        &mut self,
        top: &For,
        values: &Values,
        array: ArrayId,
    ) -> Result<Form, Failed> {
        let declared = &self.function.arrays[array];
        if declared.promise == Some(Promise::Independent) {
            return Ok(Form::Independent);
        }
        let (all, prover) = (
            touches(&top.body, array),
            Prover {
                function: self.function,
                values,
                var: top.var,
            },
        );
        let prove = |some: &[&Touch]| prover.prove(&indices(values, some.iter().copied())?);
        let write_only = all.iter().all(|touch| touch.kind == Kind::Write);
        let is_byte = matches!(declared.element, Ty::Prim(Prim::I8 | Prim::U8));
        let fold =
            common_fold(&all).filter(|fold| matches!(fold, Fold::Sum | Fold::Min | Fold::Max));
        let alone: Vec<bool> = all
            .iter()
            .map(|touch| prove(&[touch]).is_some_and(|proof| !proof.weak))
            .collect();
        // Stores that every iteration makes, in owned forms that differ, overwrite each other in an order that matters.
        let ordered = all.iter().all(|touch| touch.direct) && alone.iter().all(|&owned| owned);
        match (prove(&Vec::from_iter(&all)), fold.filter(|_| !is_byte)) {
            (Some(proof), _) if write_only && !proof.weak => {
                return Ok(Form::Owned(Proof {
                    spans: Vec::new(),
                    ..proof
                }));
            }
            (Some(proof), None) if !write_only => return Ok(Form::Owned(proof)),
            (Some(proof), _) if !proof.weak => return Ok(Form::Owned(proof)),
            (_, Some(fold)) => return Ok(Form::Accumulate(fold)),
            (proof, _) if write_only && (proof.is_some() || !ordered) => return Ok(Form::Scatter),
            _ => {}
        }

        let write = all
            .iter()
            .find(|touch| touch.kind != Kind::Read)
            .ok_or(Failed)?;
        let others = || all.iter().filter(|touch| !std::ptr::eq(*touch, write));
        let conflicts = |touch: &&Touch| prove(&[write, touch]).is_none();
        let other = others()
            .filter(conflicts)
            .find(|touch| touch.kind != write.kind)
            .or_else(|| others().find(conflicts))
            .or_else(|| others().next());
        let name = &declared.name;
        let hint = if fold.is_some() {
            "8-bit elements cannot be accumulated: use `u32` or `i32`".to_owned()
        } else if all.iter().any(|touch| touch.index.is_none()) {
            format!(
                "a helper may read any element: pass it the values, or promise that they differ with `#[independent] {name}`"
            )
        } else if alone.iter().all(|&owned| owned) {
            format!(
                "use one form of index, or a second array; if the elements never meet, promise it with `#[independent] {name}`"
            )
        } else {
            format!(
                "only store, or only use one of `+=`, `min` and `max`; if no index comes twice, mark its array `#[distinct]` or write `#[independent] {name}`"
            )
        };
        let message = format!(
            "another iteration may touch the element of `{name}` that this one writes: {hint}"
        );
        let second =
            other.map(|touch| (touch.span, format!("the other access to `{name}` is here")));
        self.errors.at(write.span, message);
        Err(second.map_or(Failed, |(span, message)| self.errors.at(span, message)))
    }

    pub(super) fn describe(&self, form: &Form) -> String {
        match form {
            Form::Owned(proof) => {
                let by = match &proof.owner {
                    Owner::Iteration => "owned by the iteration".to_owned(),
                    Owner::Entry(offsets, _) => format!(
                        "owned by the entries of `{}`",
                        self.function.arrays[*offsets].name
                    ),
                    Owner::Distinct(indices, ..) => format!(
                        "owned through the distinct `{}`",
                        self.function.arrays[*indices].name
                    ),
                };
                format!(
                    "{by}, plain access{}",
                    if proof.spans.is_empty() {
                        ""
                    } else {
                        "; its leading dimension is checked"
                    }
                )
            }
            Form::Scatter => "scatter, plain stores".to_owned(),
            Form::Accumulate(fold) => format!(
                "accumulate ({}), atomics",
                format!("{fold:?}").to_lowercase()
            ),
            Form::Independent => "independent as promised, plain access".to_owned(),
        }
    }
}
