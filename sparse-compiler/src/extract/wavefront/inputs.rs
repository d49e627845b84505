//! Finds out whether a kept plan is still current, by comparing all that it was made from with kept copies.
//!
//! For a triangular solve over `lo..hi` the inputs are the arrays `ptr` and `col`, and the numbers `lo`, `hi` and the lengths
//! of the arrays. The values of the matrix and of the vectors decide nothing, so they may change freely.

use super::Ordered;
use crate::analysis::{Definitions, Multiple, touches};
use crate::checks::forbid_overflow_in_indices;
use crate::extract::Extractor;
use crate::extract::sharing::Sharing;
use crate::parallel::{Operation, Primitive, Program, join, serial};
use crate::serial::{
    ArrayId, Block, Cause, Effects, Expr, ExprKind, For, Len, Op, Stmt, Storage, Ty, Usage, VarId,
    visit_exprs,
};
use std::collections::{BTreeMap, BTreeSet};

/// What some code reads from outside.
pub struct Inputs {
    pub arrays: BTreeSet<ArrayId>,
    /// For those arrays of structs of which it reads only some fields, the places of those.
    fields: BTreeMap<ArrayId, Vec<Multiple>>,
    /// Variables, lengths and bounds.
    values: Vec<Expr>,
}

/// One number of a value, which is the same one of each element where the value has local arrays.
struct Member {
    number: Expr,
    /// The variable and the length of a loop over each of those arrays, the outermost first.
    loops: Vec<(VarId, Expr)>,
}

impl Extractor<'_> {
    /// Those of a `body` for the ordered loop, apart from that loop's own temporary arrays.
    pub(super) fn inputs_of(&self, ordered: &Ordered, body: &[Stmt]) -> Inputs {
        let For { var, span, .. } = ordered.counted;
        let effects = Effects::of(body);
        let is_own = |array: &ArrayId| ordered.arrays.iter().any(|(own, _)| own == array);
        let mut arrays = effects.loaded;
        arrays.retain(|array| !is_own(array));

        let mut measured = arrays.clone();
        measured.retain(|&array| self.function.arrays[array].storage != Storage::Scalar);
        visit_exprs(body, &mut |expr| {
            if let ExprKind::Len(array) = expr.kind {
                measured.insert(array);
            }
        });
        let outside = effects.used.difference(&effects.declared);
        let variables = outside.filter(|&&own| own != var);
        let mut values = vec![ordered.counted.start.clone(), ordered.counted.end.clone()];
        values.extend(variables.map(|&own| self.function.read(own, span)));
        values.extend(measured.iter().map(|&own| self.function.length(own, span)));
        let fields_of = |&array: &ArrayId| Some((array, self.fields_read(body, array)?));
        let fields = arrays.iter().filter_map(fields_of).collect();
        Inputs {
            arrays,
            fields,
            values,
        }
    }

    fn fields_read(&self, body: &[Stmt], array: ArrayId) -> Option<Vec<Multiple>> {
        let size = self.function.arrays[array].span_of_item?;
        let definitions = Definitions::of(body);
        let mut fields = BTreeMap::new();
        for touch in touches(body, array) {
            let field = Multiple::of(&definitions.resolve(&touch.access.index))?;
            (field.stride == size).then_some(())?;
            fields.insert(field.offset, field);
        }
        ((fields.len() as i128) < size).then(|| fields.into_values().collect())
    }

    /// Appends a loop that copies one field of each struct to a new array, and gives that with its length.
    fn take_field(
        &mut self,
        ordered: &mut Ordered,
        array: ArrayId,
        field: &Multiple,
        out: &mut Program,
    ) -> (ArrayId, Expr) {
        let span = ordered.counted.span;
        let declared = self.function.arrays[array].clone();
        let size = Expr::usize(field.stride, span);
        let len = self
            .function
            .apply(self.function.length(array, span), Op::Div, size);
        let name = format!("{}_field", declared.name);
        let column = ordered.temporary(self, &name, declared.value_ty(), Usage::Plain, len.clone());
        let items = self.function.length(column, span);
        let header = format!("copy of a field of `{}`", declared.name);
        out.extend(
            self.added_loop(header, items, &Sharing::default(), |this, item| {
                let from = this
                    .function
                    .access(array, field.index_for(item.clone()), span);
                let to = this.function.access(column, item, span);
                vec![Stmt::Store(to, this.value_to_copy(from))]
            }),
        );
        (column, len)
    }

    /// Clears the first element of `is_current` unless the inputs are those of the last time. `None` if they cannot be copied.
    pub(super) fn compare_inputs(
        &mut self,
        ordered: &mut Ordered,
        inputs: &Inputs,
        is_current: ArrayId,
    ) -> Option<Program> {
        let span = ordered.counted.span;
        let one = Expr::usize(1, span);
        let count = ordered.temporary(self, "compares", Ty::USIZE, Usage::Plain, one.clone());
        let mut before = vec![self.set_count(count, one.clone())];
        let mut sources = self.store_values(ordered, &inputs.values, &mut before)?;
        let mut taking = Program::new();
        for &array in &inputs.arrays {
            if let Some(fields) = inputs.fields.get(&array) {
                // An index that wrapped could reach a field that is not compared.
                forbid_overflow_in_indices(self.function, &mut ordered.counted.body, array);
                let take = |field| self.take_field(ordered, array, field, &mut taking);
                sources.extend(fields.iter().map(take));
            } else if self.function.arrays[array].storage == Storage::Scalar {
                sources.push((array, one.clone()));
            } else {
                sources.push((array, self.function.length(array, span)));
            }
        }
        let with_copy = |(source, len): (ArrayId, Expr)| {
            let declared = self.function.arrays[source].clone();
            let name = format!("{}_planned", declared.name);
            [source, ordered.kept(self, &name, declared.element, len)]
        };
        let pairs = sources.into_iter().map(with_copy).collect();
        let comparison = Primitive {
            operation: Operation::Remember {
                pairs,
                is_current,
                inputs: inputs.arrays.iter().copied().collect(),
            },
            count,
            most_entries: one,
            key_bound: Expr::usize(0, span),
            minor_bound: Expr::usize(0, span),
        };
        Some(join([taking, serial(before), vec![comparison.into()]]))
    }

    /// Appends stores of the values to new arrays, and gives those with their lengths. Single integers share one.
    fn store_values(
        &mut self,
        ordered: &mut Ordered,
        values: &[Expr],
        out: &mut Block,
    ) -> Option<Vec<(ArrayId, Expr)>> {
        let span = ordered.counted.span;
        let mut members = Vec::new();
        for value in values {
            if !self.is_fixed(value) {
                members.extend(self.members(value.clone())?);
            }
        }
        let is_integer =
            |member: &Member| member.loops.is_empty() && member.number.ty.range().is_some();
        let (integers, others): (Vec<_>, Vec<_>) = members.into_iter().partition(is_integer);

        let len = Expr::usize(integers.len() as i128, span);
        let shared = ordered.temporary(self, "inputs", Ty::USIZE, Usage::Plain, len.clone());
        for (place, member) in (0..).zip(integers) {
            out.push(self.set_entry(shared, Expr::usize(place, span), member.number));
        }
        let mut arrays = vec![(shared, len)];
        for Member { number, loops } in others {
            let (mut place, mut len) = (Expr::usize(0, span), Expr::usize(1, span));
            for (var, rounds) in &loops {
                let before = place.op(Op::WrappingMul, rounds.clone());
                place = before.op(Op::WrappingAdd, self.function.read(*var, span));
                len = len.op(Op::WrappingMul, rounds.clone());
            }
            let ty = number.ty.clone();
            let array = ordered.temporary(self, "input", ty, Usage::Plain, len.clone());
            let store = Stmt::Store(self.function.access(array, place, span), number);
            out.push(loops.into_iter().rfold(store, |body, (var, rounds)| {
                let each = For::plain(var, Expr::usize(0, span), rounds, vec![body], span);
                Stmt::For(Box::new(each))
            }));
            arrays.push((array, len));
        }
        Some(arrays)
    }

    /// Whether constants alone make it, so that it is the same in every launch.
    fn is_fixed(&self, value: &Expr) -> bool {
        let Some(known) = self.host.value(self.function, value) else {
            return false;
        };
        let code = [known.lets, vec![Stmt::Discard(known.value)]].concat();
        let effects = Effects::of(&code);
        let mut has_length = false;
        visit_exprs(&code, &mut |expr| {
            has_length |= matches!(expr.kind, ExprKind::Len(_));
        });
        !has_length && effects.used.is_subset(&effects.declared)
    }

    /// `None` for a type that only rustc knows.
    fn members(&mut self, value: Expr) -> Option<Vec<Member>> {
        let span = value.span;
        match value.ty.clone() {
            Ty::Tuple(fields) => {
                let of_fields = (0..fields.len()).map(|field| self.members(value.field(field)));
                let of_fields: Vec<_> = of_fields.collect::<Option<_>>()?;
                Some(of_fields.into_iter().flatten().collect())
            }
            Ty::Array(element, len) => {
                let rounds = match len {
                    Len::Literal(len) => Expr::usize(len.into(), span),
                    Len::Constant(len) => Expr::new(ExprKind::Constant(len), Ty::USIZE, span),
                    Len::Growing => return None,
                };
                let var = self.function.temporary("element", Ty::USIZE, span);
                let parts = Box::new([value, self.function.read(var, span)]);
                let site = self.function.site(Cause::Index, "", span);
                let element = Expr::new(ExprKind::Element(parts, site), *element, span);
                let mut members = self.members(element)?;
                for member in &mut members {
                    member.loops.insert(0, (var, rounds.clone()));
                }
                Some(members)
            }
            Ty::Hole(_) | Ty::Never => None,
            Ty::Prim(_) | Ty::Param(_) | Ty::RealOf(_) => Some(vec![Member {
                number: value,
                loops: Vec::new(),
            }]),
        }
    }
}
