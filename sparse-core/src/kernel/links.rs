//! What a macro cannot see and rustc can: inferred types, the values of constants, and the text of helpers.

use std::any::TypeId;
use std::fmt::Write;

use super::{Local, Site, Witness};

/// Gathers those for one variant, as HIP.
pub struct Links {
    /// The namespaces of helpers, each after those that it calls.
    helpers: String,
    /// For each instance of a helper in `helpers`, its namespace and the bytes of its local arrays.
    instances: Vec<(TypeId, String, usize)>,
    /// Bytes of local arrays in the function that is being described, with those of the helpers that it calls.
    local_bytes: usize,
    /// The same for the helper that was linked last.
    helper_bytes: usize,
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
            local_bytes: 0,
            helper_bytes: 0,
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

    /// Notes that the code makes or copies a value of the witness's type in `count` places.
    pub fn locals<W: Witness>(&mut self, _: W, count: usize) {
        self.add_local_bytes(size_of::<W::Of>(), count);
    }

    /// Notes in how many places the code calls the helper that was linked last. Each inlined copy has its own arrays.
    pub fn called(&mut self, count: usize) {
        self.add_local_bytes(self.helper_bytes, count);
    }

    fn add_local_bytes(&mut self, bytes: usize, count: usize) {
        self.local_bytes = self.local_bytes.saturating_add(bytes.saturating_mul(count));
    }

    pub(super) fn local_bytes(&self) -> usize {
        self.local_bytes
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
            let callers_bytes = std::mem::take(&mut self.local_bytes);
            describe(self);
            let own_bytes = std::mem::replace(&mut self.local_bytes, callers_bytes);
            let own = std::mem::replace(&mut self.definitions, callers);
            let namespace = format!("helper{}", self.instances.len() + 1);
            let first_site: usize = self.sites.iter().map(|table| table.len()).sum();
            let _ = write!(self.helpers, "\nnamespace {namespace} {{\nconstexpr u32 SITES = {first_site};\n{own}{hip}}}  // namespace {namespace}\n");
            self.sites.push(sites);
            self.instances.push((instance, namespace, own_bytes));
            self.instances.len() - 1
        });
        let (_, namespace, bytes) = self.instances[known].clone();
        self.helper_bytes = bytes;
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
