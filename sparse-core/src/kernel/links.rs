//! What a macro cannot see and rustc can: the types and values of constants.

use std::fmt::Write;

use super::{Local, Witness};

/// The HIP definitions of one variant's inferred types and constants.
#[derive(Default)]
pub struct Links {
    /// What stands before the kernel's text.
    definitions: String,
    /// Bytes of local arrays.
    local_bytes: usize,
    drops_imaginary_part: bool,
}

impl Links {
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

    /// Notes a conversion by `as`.
    pub fn cast<From: Witness<Of: crate::Value>, To: Witness<Of: crate::Value>>(
        &mut self,
        _: From,
        _: To,
    ) {
        use crate::Value;
        self.drops_imaginary_part |= From::Of::TYPE.complex && !To::Of::TYPE.complex;
    }

    /// Notes that the code makes or copies a value of the witness's type in `count` places.
    pub fn locals<W: Witness>(&mut self, _: W, count: usize) {
        let bytes = size_of::<W::Of>().saturating_mul(count);
        self.local_bytes = self.local_bytes.saturating_add(bytes);
    }

    pub(super) fn local_bytes(&self) -> usize {
        self.local_bytes
    }

    fn define(&mut self, line: std::fmt::Arguments<'_>) {
        let _ = writeln!(self.definitions, "{line}");
    }

    pub(super) fn is_valid(&self) -> bool {
        !self.drops_imaginary_part
    }

    pub(super) fn definitions(&self) -> &str {
        &self.definitions
    }
}
