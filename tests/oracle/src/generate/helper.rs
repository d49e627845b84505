//! `#[sparse_fn]` functions and their calls.

use super::{Generator, Place};
use crate::parts::*;
use std::mem;

impl Generator {
    /// A call of a new helper that gives these types.
    pub(super) fn call(&mut self, results: &[Type], depth: u32) -> Expr {
        let generic = self
            .types
            .iter()
            .copied()
            .find(|ty| matches!(ty.spelling, Spelling::Generic(_)));
        let types = generic.into_iter().chain([results[0], self.any_type()]);
        let mut parameters: Vec<Parameter> = types
            .map(|ty| Parameter::new(self.unique_name(), ty, Passing::ByValue, Fill::Any))
            .collect();
        let mut arguments: Vec<Expr> = parameters
            .iter()
            .map(|p| self.expression(p.ty, depth.min(1), p.ty.spelling == Spelling::Concrete))
            .collect();
        let arrays = self.arrays_to_lend(results[0]);
        arguments.extend(arrays.iter().map(|array| array.name.read()));

        // The place is taken first, so that helpers do not nest without end.
        let number = self.kernel.helpers.len();
        self.kernel.helpers.push(Function::default());
        let outer = (
            mem::take(&mut self.scope),
            self.lent.replace(arrays.clone()),
        );
        let place = Place {
            loops: true,
            may_return: results.len() == 1,
            result: Some(results[0]),
            ..Place::default()
        };
        let (body, results) = self.within(place, |this| {
            for parameter in &parameters {
                this.declare(parameter.name, parameter.ty, false);
            }
            let body = (0..this.random.u8(..3))
                .flat_map(|_| this.statement(1))
                .collect();
            (
                body,
                results
                    .iter()
                    .map(|&ty| (ty, this.expression(ty, 2, true)))
                    .collect(),
            )
        });
        (self.scope, self.lent) = outer;
        parameters.extend(arrays);
        let name = format!("helper{number}");
        self.kernel.helpers[number] = Function {
            attribute: "#[sparse_fn]",
            name: name.clone(),
            parameters,
            body,
            results,
        };
        Expr::Call(name, arguments)
    }

    /// They keep their names in the helper.
    fn arrays_to_lend(&mut self, ty: Type) -> Vec<Parameter> {
        if let Some(lent) = &self.lent {
            return lent.clone();
        }
        let name = match self.random.u8(..3) {
            0 if ty.is_element() => {
                self.input(ty, Passing::Slice(Extent::Dense.plus(0)), Fill::Any)
            }
            1 => self.positions(Extent::Dense, Fill::Below(Extent::Dense)),
            _ => return Vec::new(),
        };
        vec![Parameter {
            mutable: false,
            ..self.declared(name).clone()
        }]
    }
}
