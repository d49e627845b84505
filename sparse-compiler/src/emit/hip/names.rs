//! The one owner of identifiers in HIP. Each is the user's own name where C++ allows that, and is used for one thing only.

use crate::serial::{Function, VarId};
use std::collections::HashSet;
use syn::ext::IdentExt;

/// The words in lower case that C++, the compilers, generated code and the skeletons use.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl \
    concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto half if inline int long mutable namespace new noexcept not \
    not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof \
    static static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union \
    unsigned using virtual void volatile wchar_t while xor xor_eq \
    assert defined errno i386 launch_bounds_impl0 launch_bounds_impl1 linux math_errhandling offsetof select_impl_ \
    stderr stdin stdout unix va_arg va_copy va_end va_start \
    bf16 c32 c64 f16 f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize \
    apply bounds call context count entry identity is_wanted iteration kernel lane leveling needs of part preload \
    reductions run scans shared sk tasks traits";

/// Beginnings of the vendors' macros.
const PREFIXES: [&str; 3] = ["_", "hip", "cuda"];

#[derive(Default)]
pub struct Names {
    pub generics: Vec<String>,
    pub constants: Vec<String>,
    pub holes: Vec<String>,
    pub arrays: Vec<String>,
    pub vars: Vec<String>,
    pub operators: Vec<String>,
    taken: HashSet<String>,
}

impl Names {
    /// Those that the Rust code defines for the HIP text, and the arrays.
    pub fn new(function: &Function) -> Self {
        let mut names = Self {
            taken: RESERVED.split_whitespace().map(str::to_owned).collect(),
            ..Self::default()
        };
        let last = |path: &syn::Path| {
            path.segments
                .last()
                .map(|last| last.ident.unraw().to_string())
                .unwrap_or_default()
        };
        names.generics = names.all(
            function
                .generics
                .iter()
                .map(|generic| generic.ident.unraw().to_string()),
        );
        names.constants = names.all(
            function
                .constants
                .iter()
                .map(|constant| last(&constant.path)),
        );
        names.holes = names.all((0..function.holes).map(|_| "Inferred".to_owned()));
        names.arrays = names.all(function.arrays.iter().map(|array| array.name.clone()));
        names
    }

    /// Adds these variables, and the operators.
    pub fn with_variables(mut self, function: &Function, vars: &[VarId]) -> Self {
        self.vars = vec![String::new(); function.vars.len()];
        for &var in vars {
            self.vars[var] = self.fresh(&function.vars[var].name);
        }
        self.operators = self.all(
            function
                .operators
                .iter()
                .map(|operator| operator.name.clone()),
        );
        self
    }

    fn all(&mut self, wanted: impl Iterator<Item = String>) -> Vec<String> {
        wanted.map(|name| self.fresh(&name)).collect()
    }

    /// A name with a capital could be a macro, or one of the text's own types and constants. None of those ends in `_`.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = ascii(wanted).replace(' ', "_");
        if PREFIXES.iter().any(|prefix| stem.starts_with(prefix)) {
            stem = format!("my_{}", stem.trim_start_matches('_'));
        }
        let has_capital = stem.len() > 1 && stem.contains(|c: char| c.is_ascii_uppercase());
        let end = if has_capital { "_" } else { "" };
        let mut name = format!("{stem}{end}");
        for number in 2.. {
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{number}{end}");
        }
        name
    }
}

fn ascii(name: &str) -> String {
    let plain = |c: char| {
        if c.is_ascii() {
            c.to_string()
        } else {
            format!("u{:04x}", u32::from(c))
        }
    };
    name.chars().map(plain).collect()
}

/// One line of comment, whatever the text. A backslash or a trigraph at its end would swallow the next line.
pub fn comment(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_graphic() && !matches!(c, '\\' | '?');
    format!(
        "// {}",
        ascii(text).replace(|c| !is_plain(c), " ").trim_end()
    )
}
