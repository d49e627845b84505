//! The members of a loop whose iterations wait for each other, as `wavefront.hip` expects them.

use super::Printer;
use crate::parallel::{Order, Wavefront};
use crate::schedule::Nest;
use crate::serial::{Effects, Usage};

impl Printer<'_> {
    pub(super) fn waiting_members(&mut self, name: &str, nest: &Nest) {
        let effects = Effects::of(&nest.blocks().concat());
        let mut arrays = &effects.loaded | &effects.stored;
        if let Order::Wavefront(wavefront) = &nest.outer.order {
            arrays.extend(wavefront.flags);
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
            Order::Levels(levels) => {
                self.add_members(&[levels.awaited]);
                let [mailbox, ticket] =
                    [levels.mailbox, levels.ticket].map(|array| self.names.arrays[array].clone());
                let awaited = self.names.vars[levels.awaited].clone();
                self.line(&format!(
                    "DEVICE auto& own_mailbox() {{ return {mailbox}; }}"
                ));
                self.line(&format!(
                    "DEVICE u32 rows_of_ticket() const {{ return {ticket}.data[0]; }}"
                ));
                self.line(&format!(
                    "DEVICE usize needs() const {{ return {awaited}; }}"
                ));
            }
            Order::Wavefront(wavefront) => self.plan_members(wavefront),
            Order::Any | Order::InTurn => {}
        }
    }

    fn plan_members(&mut self, wavefront: &Wavefront) {
        let arrays = [wavefront.sizes, wavefront.starts, wavefront.iterations];
        let arrays = arrays
            .map(|array| format!("{}.data", self.names.arrays[array]))
            .join(", ");
        self.line(&format!(
            "DEVICE sk::Tasks planned_tasks() const {{ return {{{arrays}}}; }}"
        ));
    }
}
