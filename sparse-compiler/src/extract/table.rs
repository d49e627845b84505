//! A temporary table with a few numbers for each element of an array that a loop touches, all zero at first.
//!
//! It has a slot for every element, unless the loop is known to touch far fewer. Then it is a hash table with twice as many
//! slots as there are accesses, so that ten stores into a huge array cost ten slots' worth of memory and time.

use super::Extractor;
use super::sharing::Sharing;
use super::temporaries::allocating;
use crate::parallel::{Program, join};
use crate::serial::{Access, ArrayId, Block, Expr, ExprKind, Op, Stmt, Ty};

pub struct Table {
    name: String,
    /// The hash table's keys. The array is empty where slots are not hashed.
    keys: ArrayId,
    pub columns: Vec<ArrayId>,
    hashed_slots: Expr,
    slots: Expr,
}

impl Extractor<'_> {
    /// For keys below `len`. `most_keys` bounds how many different ones there are.
    pub(super) fn table(
        &mut self,
        name: &str,
        columns: &[&str],
        len: Expr,
        most_keys: Option<Expr>,
    ) -> Table {
        let span = len.span;
        let mut array = |column: &str| self.temporary_array(&format!("{name}_{column}"), Ty::USIZE);
        let keys = array("keys");
        let columns = columns.iter().map(|column| array(column)).collect();
        let none = Expr::usize(0, span);
        let (hashed_slots, slots) =
            match most_keys.filter(|most| self.host.knows(self.function, most)) {
                Some(most) => {
                    let quarter = len.clone().op_literal(Op::Shr, 2);
                    let is_hashed = most.clone().op(Op::Lt, quarter);
                    let hashed = most
                        .op_literal(Op::WrappingMul, 2)
                        .op_literal(Op::WrappingAdd, 1);
                    (
                        is_hashed.clone().select(hashed.clone(), none),
                        is_hashed.select(hashed, len),
                    )
                }
                None => (none, len),
            };
        Table {
            name: name.to_owned(),
            keys,
            columns,
            hashed_slots,
            slots,
        }
    }

    /// Appends `let slot = ...;` for a key that is in range.
    pub(super) fn slot(&mut self, table: &Table, key: Expr, block: &mut Block) -> Expr {
        let span = key.span;
        self.function.bind(
            "slot",
            Expr::new(ExprKind::Slot(table.keys, Box::new(key)), Ty::USIZE, span),
            block,
        )
    }

    pub(super) fn cell(&mut self, table: &Table, column: usize, slot: &Expr) -> Access {
        self.function
            .access(table.columns[column], slot.clone(), slot.span)
    }

    /// Allocates and clears the table for `body`.
    pub(super) fn with_table(&mut self, table: Table, body: Program) -> Program {
        let span = table.slots.span;
        let zero = Expr::usize(0, span);
        let slots = self.function.length(table.columns[0], span);
        let header = format!("clearing of the table for `{}`", table.name);
        let clear = self.added_loop(header, slots, &Sharing::default(), |this, slot| {
            let is_hashed = slot
                .clone()
                .op(Op::Lt, this.function.length(table.keys, span));
            let clear_key = Stmt::Store(
                this.function.access(table.keys, slot.clone(), span),
                zero.clone(),
            );
            let cells = (0..table.columns.len())
                .map(|column| Stmt::Store(this.cell(&table, column, &slot), zero.clone()));
            cells
                .chain([Stmt::when(is_hashed, vec![clear_key])])
                .collect()
        });
        let columns = table
            .columns
            .iter()
            .map(|&column| (column, table.slots.clone()));
        let arrays = columns.chain([(table.keys, table.hashed_slots.clone())]);
        allocating(arrays, join([clear, body]))
    }
}
