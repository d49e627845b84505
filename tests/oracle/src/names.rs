//! Identifiers, many of which mean something else in C++, in HIP or in generated code.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Name(usize);

/// Few, so that they often shadow each other.
const REUSED: &[&str] = &[
    "a", "b", "v", "v_1", "v1", "t", "t0", "float", "new", "ok", "größe", "r#type", "min",
];

/// Each is used once in a kernel.
const UNIQUE: &[&str] = &[
    "i",
    "j",
    "k",
    "n",
    "x",
    "y",
    "x_len",
    "row",
    "sum",
    "out",
    "int",
    "double",
    "char",
    "long",
    "auto",
    "class",
    "this",
    "default",
    "template",
    "operator",
    "signed",
    "register",
    "and",
    "not",
    "xor",
    "threadIdx",
    "blockDim",
    "warpSize",
    "status",
    "context",
    "params",
    "stream",
    "base",
    "len",
    "index",
    "lane",
    "wave",
    "tile",
    "fault",
    "result",
    "state",
    "args",
    "scratch",
    "value",
    "total",
    "sqrt",
    "max",
    "main",
    "errno",
    "linux",
    "unix",
    "size_t",
    "usize_",
    "__x",
    "_y",
    "r#in",
    "r#match",
    "SMALL_ENTRIES",
    "BASE",
    "BLOCK",
    "NULL",
    "Lane",
    "u64",
    "σ",
    "数",
];

impl Name {
    pub(crate) const REUSED: std::ops::Range<usize> = 0..REUSED.len();
    pub(crate) const UNIQUE: std::ops::Range<usize> = REUSED.len()..REUSED.len() + UNIQUE.len();

    /// Numbers past both ranges give plain names.
    pub(crate) const fn new(number: usize) -> Name {
        Name(number)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match REUSED.iter().chain(UNIQUE).nth(self.0) {
            Some(name) => f.write_str(name),
            None => write!(f, "w{}", self.0),
        }
    }
}
