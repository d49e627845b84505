//! Stores that may meet, of which the last must stay.
//!
//! Many stores into a large array are grouped by where they go (`grouped.rs`). Others claim their elements in a table
//! (`claims.rs`), which takes fewer launches but a scattered atomic for each store.

mod claims;
mod grouped;

use super::sharing::{Sharing, Write};
use super::{Dependence, Extractor};
use crate::analysis::Definitions;
use crate::parallel::{Node, Program, serial};
use crate::serial::{ArrayId, Effects, For, Stmt, Storage};

impl Extractor<'_> {
    pub(super) fn scatter_or_nest(
        &mut self,
        counted: For,
        sharing: &Sharing,
        depth: usize,
    ) -> Result<Program, Dependence> {
        let scattered = sharing.arrays(|write| matches!(write, Write::Scatter));
        if scattered.is_empty() {
            return self.nest(counted, sharing, depth);
        }
        let mut wide = self.scatter_by_claims(&counted, sharing, &scattered)?;
        if !self.is_fallback
            && let Some((is_large, grouped)) = self.scatter_by_groups(&counted, sharing, &scattered)
        {
            wide = vec![Node::If(is_large, grouped, wide)];
        }
        let narrow = serial(vec![Stmt::For(Box::new(counted))]);
        Ok(vec![Node::Either { wide, narrow }])
    }

    /// The loop over the iteration's own row, if that makes all stores to these arrays.
    fn loop_of_all_stores<'c>(&self, counted: &'c For, arrays: &[ArrayId]) -> Option<&'c For> {
        let stores = |stmt: &&Stmt| {
            let stored = Effects::of(std::slice::from_ref(stmt)).stored;
            arrays.iter().any(|array| stored.contains(array))
        };
        let [Stmt::For(inner)] = Vec::from_iter(counted.body.iter().filter(stores))[..] else {
            return None;
        };
        self.own_row(counted, inner).map(|_| &**inner)
    }

    /// The offsets `p`, if `inner` runs over `p[i]..p[i + 1]` in iteration `i`. Such offsets are checked not to fall.
    pub(super) fn own_row(&self, counted: &For, inner: &For) -> Option<ArrayId> {
        let row = Definitions::of(&counted.body).row(&inner.start, &inner.end)?;
        let is_checked = self.function.arrays[row.offsets].storage == Storage::Positions;
        let is_plain = !inner.inclusive && inner.adapters.is_empty();
        (is_checked && is_plain && row.row.as_var() == Some(counted.var)).then_some(row.offsets)
    }
}
