//! The members of a loop whose iterations wait for each other, as `wavefront.hip` expects them.

use super::Printer;
use crate::parallel::{Levels, Order, Wavefront};
use crate::schedule::Nest;
use crate::serial::{ArrayId, Effects, Usage};

impl Printer<'_> {
    pub(super) fn waiting_members(&mut self, name: &str, nest: &Nest) {
        let effects = Effects::of(&nest.blocks().concat());
        let mut arrays = &effects.loaded | &effects.stored;
        match &nest.outer.order {
            Order::Levels(levels) => arrays.extend([levels.mailbox]),
            Order::Wavefront(wavefront) => arrays.extend(wavefront.flags),
            Order::Any | Order::InTurn => {}
        }
        let mut members = Vec::new();
        for array in arrays {
            let class = match self.function.arrays[array].usage {
                Usage::Mailbox => format!("sk::Mailbox<{}>", self.stored_type(array)),
                Usage::Flags => "sk::Flags".to_owned(),
                Usage::Plain | Usage::Kept { .. } => continue,
            };
            let array = self.names.arrays[array].clone();
            self.line(&format!("{class} {array}{{Arguments::{array}}};"));
            members.push(format!("&{name}::{array}"));
        }
        self.line(&format!(
            "typedef sk::Mailboxes<{}> Mail;",
            members.join(", ")
        ));

        match &nest.outer.order {
            Order::Levels(levels) => self.level_members(levels),
            Order::Wavefront(wavefront) => self.plan_members(wavefront),
            Order::Any | Order::InTurn => {}
        }
    }

    fn level_members(&mut self, levels: &Levels) {
        let needs = [levels.below, levels.near, levels.class];
        self.add_members(&needs);
        let needs = needs.map(|var| self.names.vars[var].clone()).join(", ");
        let arrays = [levels.mailbox, levels.ticket, levels.keys];
        let [mailbox, ticket, keys] = arrays.map(|array| self.names.arrays[array].clone());
        self.line(&format!(
            "DEVICE sk::Leveling leveling() {{ return {{{mailbox}, {ticket}.data, {keys}.data}}; }}"
        ));
        self.line(&format!(
            "DEVICE sk::Needs needs() const {{ return {{{needs}}}; }}"
        ));
    }

    fn plan_members(&mut self, wavefront: &Wavefront) {
        let (class, arrays) = match wavefront.plan {
            Some(plan) => (
                "PlannedTasks",
                vec![plan.sizes, plan.starts, plan.iterations],
            ),
            None => ("SerialTasks", Vec::new()),
        };
        let data = |&array: &ArrayId| format!("{}.data", self.names.arrays[array]);
        let arrays = Vec::from_iter(arrays.iter().map(data)).join(", ");
        self.line(&format!(
            "DEVICE sk::{class} tasks() const {{ return {{{arrays}}}; }}"
        ));
    }
}
