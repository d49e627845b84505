//! Everyday Rust: slices of slices, iterators, closures, `Option`, labels, structs and arrays as elements.

mod chain;
mod option;
mod records;
mod slices;

use super::parallel::Loop;
use super::{Generator, Place};
use crate::parts::*;

/// A variable or a parameter that is a slice. Its floats are small whole numbers.
#[derive(Clone, Copy)]
struct Slice {
    name: Name,
    ty: Type,
}

/// An expression of a type.
struct Typed {
    text: String,
    ty: Type,
}

impl Generator {
    /// A loop at the top of the kernel, in one of the forms that iterators give it.
    pub(super) fn everyday_stage(&mut self) -> Vec<Statement> {
        self.current = Loop::default();
        match self.random.u8(..8) {
            0 | 1 => self.over_whole_array(),
            2 | 3 => self.over_parts(),
            4 => self.over_records(),
            _ => self.parallel_loop(None),
        }
    }

    /// The work of one iteration of a parallel loop.
    pub(super) fn everyday_theme(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        match self.random.u8(..8) {
            0 | 1 => self.change_row(&mut statements),
            2 => self.local_struct(&mut statements),
            _ => {
                let slice = self.row_slice(&mut statements);
                self.read_slice(slice, &mut statements);
            }
        }
        statements
    }

    /// Binds what a chain or a method makes of the slice, or of a part of it.
    fn read_slice(&mut self, mut slice: Slice, statements: &mut Vec<Statement>) {
        while self.one_in(3) {
            slice = self.part_of(slice, statements);
        }
        let value = match self.random.u8(..8) {
            0 if slice.ty.is_integer() => self.slice_method(slice, statements),
            1 if slice.ty.is_integer() && self.place.row.is_some() => {
                self.labelled_search(slice, statements)
            }
            _ => self.consumed_chain(slice, statements),
        };
        let name = self.unique_name();
        statements.push(format!("let {name}: {} = {};", value.ty, value.text));
        self.declare(name, value.ty, false);
    }

    fn over_whole_array(&mut self) -> Vec<Statement> {
        let slice = self.whole_array(Extent::Rows.plus(0));
        let mut statements = Vec::new();
        self.read_slice(slice, &mut statements);
        statements
    }

    /// A loop whose items are the rows, chunks or windows of an array.
    fn over_parts(&mut self) -> Vec<Statement> {
        let (row, item) = (self.unique_name(), self.unique_name());
        let mut body = Vec::new();
        let (parts, slice) = if self.random.bool() {
            let array = self.whole_array(Extent::Entries.plus(0));
            let name = self.unique_name();
            body.push(format!(
                "let {name} = &{}[{item}[0]..{item}[1]];",
                array.name
            ));
            (
                format!("{}.windows(2)", self.offsets()),
                Slice { name, ..array },
            )
        } else {
            let array = self.whole_array(Extent::Rows.plus(0));
            let size = match self.random.u8(..4) {
                0 if self.dares() => self.size(Extent::Width),
                0 | 1 => self.size(Extent::Step),
                _ => Expr::size(self.pick(&[1, 4, 33, 70])),
            };
            let methods = [
                "chunks",
                "chunks_exact",
                "rchunks",
                "rchunks_exact",
                "windows",
            ];
            let parts = format!("{}.{}({size})", array.name, self.pick(&methods));
            (
                parts,
                Slice {
                    name: item,
                    ..array
                },
            )
        };
        let is_closure = self.one_in(3);
        let place = Place {
            row: Some(row),
            frozen: self.scope.len(),
            may_continue: !is_closure,
            ..Place::default()
        };
        self.within(place, |this| {
            this.declare(row, Type::USIZE, false);
            let first = this.scope.len();
            this.read_slice(slice, &mut body);
            body.extend(this.reveal_from(first));
        });
        let items = format!(
            "{parts}.enumerate(){}",
            self.pick(&["", "", ".rev()", ".skip(1)"])
        );
        vec![if is_closure {
            format!("{items}.for_each(|({row}, {item})| {});", braced(&body))
        } else {
            format!("for ({row}, {item}) in {items} {}", braced(&body))
        }]
    }

    /// A concrete integer or real type of which there are arrays.
    fn ordered_element(&mut self) -> Type {
        if self.one_in(4) {
            Type::of(self.pick(&[Kind::F32, Kind::F64]))
        } else {
            self.integer_element()
        }
    }

    /// An array that no loop writes.
    fn whole_array(&mut self, length: Length) -> Slice {
        let ty = self.ordered_element();
        let is_small = ty.is_real() || self.random.bool();
        let fill = if is_small { Fill::Whole } else { Fill::Any };
        let name = self.parameter(ty, Passing::Slice(length), fill).name;
        Slice { name, ty }
    }

    /// An integer that is made from the last of these new variables, with no jump and no change to anything.
    fn value_of(&mut self, variables: &[(Name, Type)], ty: Type) -> Expr {
        self.purely(|this| {
            this.place.loops = false;
            for &(name, ty) in variables {
                this.declare(name, ty, false);
            }
            let (name, _) = variables[variables.len() - 1];
            let other = this.expression(ty, 1, false);
            let operator = this.pick(&["+", "^", "-"]);
            name.read().cast(ty).binary(operator, other)
        })
    }

    /// A condition on an item, which holds for some of those in an array of small numbers.
    fn test_of(&mut self, item: &str, ty: Type) -> String {
        let limit = self.pick(&["0", "1", "2", "3"]);
        let comparison = self.pick(&["<", ">", "==", "!=", "!="]);
        if !ty.is_integer() {
            return format!("{item} {comparison} {limit}.0");
        }
        let mask = self.pick(&[3, 3, 127]);
        format!("{item} & {mask} {comparison} {limit}")
    }
}
