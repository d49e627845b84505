//! The ways to get a number out of an `Option`.

use super::{Generator, Typed};
use crate::parts::*;

impl Generator {
    /// `option` is an `Option` of `ty`.
    pub(super) fn unwrapped(
        &mut self,
        option: &str,
        ty: Type,
        statements: &mut Vec<Statement>,
    ) -> Typed {
        let (held, value) = (self.unique_name(), self.unique_name());
        statements.push(format!("let {held} = {option};"));
        let other = format!("7{ty}");
        let test = self.test_of(&value.to_string(), ty);
        let text = match self.random.u8(..12) {
            0 if self.dares() => format!("{held}.unwrap()"),
            1 => format!("{held}.unwrap_or_default()"),
            2 => format!("{held}.map_or({other}, |{value}| {value} + {value})"),
            3 => format!("{held}.filter(|&{value}| {test}).or(Some({other})).unwrap()"),
            4 => {
                format!("if let Some({value}) = {held} && {test} {{ {value} }} else {{ {other} }}")
            }
            5 => {
                let arms = format!("Some({value}) if {test} => {value},\nSome(_) => 5{ty},");
                format!("match {held} {{\n{arms}\nNone => {other},\n}}")
            }
            6 if self.place.may_continue && self.place.row.is_some() => {
                statements.push(format!("let Some({value}) = {held} else {{ continue }};"));
                value.to_string()
            }
            7 => format!("{held}.ok_or(1u8).map(|{value}| {value} + {other}).unwrap_or({other})"),
            8 => {
                let text = format!(
                    "{held}.{}(|{value}| {test})",
                    self.pick(&["is_some_and", "is_none_or"])
                );
                return Typed {
                    text,
                    ty: Type::BOOL,
                };
            }
            _ => format!("{held}.unwrap_or({other})"),
        };
        Typed { text, ty }
    }
}
