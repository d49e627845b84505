//! The one owner of identifiers in HIP. Each is the user's own name where C++ allows that, and is used for one thing only.

use crate::serial::Function;
use std::collections::HashSet;
use syn::ext::IdentExt;

/// C++'s words, what the compilers define, and what generated code and the schedules use.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl \
    concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto half if inline int long mutable namespace new noexcept not \
    not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof \
    static static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union \
    unsigned using virtual void volatile wchar_t while xor xor_eq \
    assert blockDim blockIdx defined errno gridDim i386 launch_bounds_impl0 launch_bounds_impl1 linux math_errhandling offsetof select_impl_ \
    stderr stdin stdout threadIdx unix va_arg va_copy va_end va_start warpSize \
    bf16 c32 c64 f16 f32 f64 i8 i32 i64 u8 u32 u64 usize call context count entry folds iteration kernel lane part preload run shared sk \
    After Arguments BASE Before Code Context DEVICE DIRECT ENTRY Folds GROUP LOOPS RAGGED RESUMES ROLLED SAVES SITES SPLITS State STORES Totals UNROLL Writes";

/// Beginnings of the vendors' macros, and of the structs of stages.
const PREFIXES: [&str; 7] = ["_", "hip", "cuda", "After", "Before", "Loop", "Scalars"];

#[derive(Default)]
pub struct Names {
    pub generics: Vec<String>,
    pub arrays: Vec<String>,
    pub vars: Vec<String>,
    pub constants: Vec<String>,
    pub holes: Vec<String>,
    taken: HashSet<String>,
}

impl Names {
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
        names.generics = function
            .generics
            .iter()
            .map(|generic| names.fresh(&generic.ident.unraw().to_string()))
            .collect();
        names.arrays = function
            .arrays
            .iter()
            .map(|array| names.fresh(&array.name))
            .collect();
        names.vars = function
            .vars
            .iter()
            .map(|var| names.fresh(&var.name))
            .collect();
        names.constants = function
            .constants
            .iter()
            .map(|constant| names.fresh(&last(&constant.path)))
            .collect();
        names.holes = (0..function.holes)
            .map(|_| names.fresh("Inferred"))
            .collect();
        names
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = ascii(wanted);
        if PREFIXES.iter().any(|prefix| stem.starts_with(prefix)) {
            stem = format!("my_{}", stem.trim_start_matches('_'));
        }
        let mut name = stem.clone();
        for number in 2.. {
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        name
    }
}

pub fn ascii(name: &str) -> String {
    name.chars()
        .map(|c| {
            if c.is_ascii() {
                c.to_string()
            } else {
                format!("u{:04x}", u32::from(c))
            }
        })
        .collect()
}

/// Lines that free those names that a compiler might have a macro for.
pub fn undefines<'n>(names: impl IntoIterator<Item = &'n String>) -> String {
    let may_be_macro = |name: &&String| {
        name.len() > 1
            && name.starts_with(|c: char| c.is_ascii_uppercase())
            && !name.starts_with("Inferred")
    };
    names
        .into_iter()
        .filter(may_be_macro)
        .map(|name| format!("#undef {name}\n"))
        .collect()
}
