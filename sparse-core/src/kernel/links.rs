//! What a macro cannot see and rustc can: inferred types, the values of constants, and the text of helpers.

use std::any::TypeId;
use std::fmt::Write;

use super::{Local, Site, Witness};

/// Gathers those for one variant, as HIP.
pub struct Links {
    /// The namespaces of helpers, each after those that it calls.
    helpers: String,
    /// For each instance of a helper in `helpers`, its namespace.
    instances: Vec<(TypeId, String)>,
    /// What stands before the text of the function that is being described.
    definitions: String,
    /// The tables of the kernel and of each instance, which the HIP text numbers through.
    sites: Vec<&'static [Site]>,
    state: u64,
    drops_imaginary_part: bool,
}

impl Links {
    pub(super) fn new(sites: &'static [Site]) -> Self {
        Self {
            helpers: String::new(),
            instances: Vec::new(),
            definitions: String::new(),
            sites: vec![sites],
            state: 0,
            drops_imaginary_part: false,
        }
    }

    /// Defines `name` as the witness's type.
    pub fn typedef<W: Witness<Of: Local>>(&mut self, name: &str, _: W) {
        self.define(format_args!("typedef {} {name};", W::Of::hip_type()));
    }

    /// Defines `name` as an integer that can be the length of an array.
    pub fn integer<T: Local>(&mut self, name: &str, value: T) {
        self.define(format_args!(
            "constexpr {} {name} = {};",
            T::hip_type(),
            value.hip_value()
        ));
    }

    /// Defines `name()` as any other constant.
    pub fn constant<T: Local>(&mut self, name: &str, value: T) {
        self.define(format_args!(
            "DEVICE {} {name}() {{ return {}; }}",
            T::hip_type(),
            value.hip_value()
        ));
    }

    /// Adds the lines that free the user's names of the compiler's macros.
    pub fn undefine(&mut self, lines: &str) {
        self.definitions.push_str(lines);
    }

    /// Notes a conversion by `as`.
    pub fn cast<From: Witness<Of: crate::Value>, To: Witness<Of: crate::Value>>(
        &mut self,
        _: From,
        _: To,
    ) {
        use crate::Value;
        self.drops_imaginary_part |= From::Of::TYPE.complex && !To::Of::TYPE.complex;
    }

    /// Notes a variable that passes between stages.
    pub fn keep<W: Witness<Of: Local>>(&mut self, _: W) {
        self.state += W::Of::NUMBERS;
    }

    /// Defines `alias` as the namespace of a helper. `Instance` tells it from other helpers and from its own other types.
    pub fn helper<Instance: 'static>(
        &mut self,
        alias: &str,
        hip: &str,
        sites: &'static [Site],
        describe: impl FnOnce(&mut Self),
    ) {
        let instance = TypeId::of::<Instance>();
        let known = self.instances.iter().position(|known| known.0 == instance).unwrap_or_else(|| {
            let callers = std::mem::take(&mut self.definitions);
            describe(self);
            let own = std::mem::replace(&mut self.definitions, callers);
            let namespace = format!("helper{}", self.instances.len() + 1);
            let first_site: usize = self.sites.iter().map(|table| table.len()).sum();
            let _ = write!(self.helpers, "\nnamespace {namespace} {{\nconstexpr u32 SITES = {first_site};\n{own}{hip}}}  // namespace {namespace}\n");
            self.sites.push(sites);
            self.instances.push((instance, namespace));
            self.instances.len() - 1
        });
        let namespace = self.instances[known].1.clone();
        self.define(format_args!("namespace {alias} = ::{namespace};"));
    }

    fn define(&mut self, line: std::fmt::Arguments<'_>) {
        let _ = writeln!(self.definitions, "{line}");
    }

    pub(super) fn is_valid(&self) -> bool {
        !self.drops_imaginary_part
    }

    /// The helpers, and the kernel's own definitions.
    pub(super) fn text(&self) -> (&str, &str) {
        (&self.helpers, &self.definitions)
    }

    pub(super) fn state(&self) -> u64 {
        self.state
    }

    pub(super) fn site(&self, number: usize) -> Option<&'static Site> {
        self.sites.iter().copied().flatten().nth(number)
    }
}
