//! Keeps each map with one thread. From a map's `let` to its last use, no loop is parallel.
//!
//! So a map's whole life lies in one serial node. No later pass has to share one between threads, or to keep one from a grid
//! to the next.

use crate::extract::{Dependence, Extractor, Warning};
use crate::serial::{Effects, For, Function, ListOp, Stmt, VarId, visit};
use proc_macro2::Span;

/// For each statement, a list of a map that is declared before it in the block, and is used by it or after it.
pub fn live_lists(function: &Function, block: &[Stmt]) -> Vec<Option<VarId>> {
    let mut live = vec![None; block.len()];
    for (declared, stmt) in block.iter().enumerate() {
        if let Stmt::Let(var, _) = *stmt
            && function.vars[var].ty.holds_list()
        {
            let uses = |stmt| Effects::of(std::slice::from_ref(stmt)).used.contains(&var);
            let last = block.iter().rposition(uses).unwrap_or(declared);
            for list in live.iter_mut().take(last + 1).skip(declared) {
                list.get_or_insert(var);
            }
        }
    }
    live
}

impl Extractor<'_> {
    /// Leaves the loops of a statement to the thread that holds `list`.
    pub(in crate::extract) fn keep_with_map(&mut self, stmt: &Stmt, list: VarId) {
        let reason = format!("one thread holds `{}`", self.map_name(list));
        visit(std::slice::from_ref(stmt), &mut |stmt| {
            if let Stmt::For(inner) = stmt {
                self.stays_serial(inner, &reason);
            }
        });
        let Stmt::For(written) = stmt else { return };
        let source = &written.source;
        if !source.is_outermost || source.mark.is_some() || written.is_brief() == Some(true) {
            return;
        }
        match first_change(self.function, written) {
            Some((changed, span)) => self.refuse(written, Dependence {
                cause: format!(
                    "`{}` passes from one iteration to the next, as it is declared outside the loop",
                    self.map_name(changed)
                ),
                span,
                other: None,
                is_allowed: false,
            }),
            None => self.warnings.push(Warning {
                span: written.span,
                message: format!(
                    "one thread runs `{}`, since {reason}: mark the loop `#[serial]`, or keep the keys in a sorted slice",
                    source.header
                ),
            }),
        }
    }

    /// `row`, for the list `row_keys`.
    fn map_name(&self, list: VarId) -> &str {
        let name = &self.function.vars[list].name;
        name.rsplit_once('_').map_or(name, |(map, _)| map)
    }
}

/// The first list from outside the loop that it changes, and where. Sorting changes nothing that the user sees.
fn first_change(function: &Function, written: &For) -> Option<(VarId, Span)> {
    let declared = Effects::of(&written.body).declared;
    let mut found = None;
    visit(&written.body, &mut |stmt| {
        if let Stmt::Assign(target, value) = stmt
            && let Some(var) = target.root()
            && function.vars[var].ty.holds_list()
            && !declared.contains(&var)
            && !matches!(value.list_change(), Some((ListOp::Sort, _)))
        {
            found.get_or_insert((var, target.span));
        }
    });
    found
}
