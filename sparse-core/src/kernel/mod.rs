//! What `#[sparse_kernel]` leaves behind: a description, its variants, and the way from a launcher to a stream.

mod argument;
mod explain;
pub mod exports;
mod flattened;
mod launch;
mod links;
mod local;
mod message;
mod output;
mod parts;
mod shown;
mod site;
mod temporaries;
mod variant;
mod witness;

pub use argument::Argument;
pub(crate) use argument::{Content, Slot};
pub use flattened::Flattened;
pub use launch::{Host, Task};
pub use links::Links;
pub use local::{Local, Returned, numbers};
pub use message::{Layout, Message};
pub use output::{HelperOutput, Output};
pub use parts::Parts;
pub use shown::Show;
pub use site::{Cause, Fault, Site};
pub use variant::Variant;
pub use witness::{Hole, Witness, tie};

use std::fmt;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::schedule::{Primitive, Stage, Types};

/// A kernel's HIP text and its variants: `name::KERNEL`.
pub struct Kernel(Description);

/// All that the compiler knows of a kernel.
pub struct Description {
    /// The function's name.
    pub name: &'static str,
    /// The HIP text that all variants share.
    pub hip: &'static str,
    /// For [`Kernel::explain`].
    pub explanation: &'static str,
    /// The names of the parameters, and then of the temporary arrays that the compiler added.
    pub parameters: &'static [&'static str],
    /// For each type parameter, the types that it expands to.
    pub generics: &'static [&'static [&'static str]],
    /// Every choice of those and of the base. The last choice varies fastest.
    pub rows: &'static [Row],
    /// If so, a row is not a whole variant: each launch adds the values of the const parameters.
    pub has_const_parameters: bool,
    /// The stages, in order.
    pub stages: &'static [Stage],
    /// For each stage, the tests at the launch that lead to it and then its loops, a line for each.
    pub stage_explanations: &'static [&'static str],
    /// The hand-written steps between the stages.
    pub primitives: &'static [Primitive],
    /// The checks and prints, by the numbers that the code gives them.
    pub sites: &'static [Site],
    /// Whether the HIP text prints. Its arguments then end with the number of its origin.
    pub prints: bool,
    /// Behind a function, because a constant may not refer to a static that changes.
    pub variants: fn() -> &'static Variants,
}

/// One choice of types and base.
pub struct Row {
    /// Such as `gthr_f32_i32_base1`.
    pub name: &'static str,
    /// The HIP that defines the type parameters and `BASE`.
    pub typedefs: &'static str,
    /// For each primitive.
    pub types: &'static [Types],
    /// Defines the types and constants that only rustc knows, if the kernel has any.
    pub link: Option<Host>,
}

/// A kernel's variants, made when first asked for.
#[derive(Default)]
pub struct Variants {
    listed: OnceLock<Vec<Variant>>,
    /// Those of a kernel with const parameters, each with the address of the code that was launched.
    launched: Mutex<Vec<(usize, &'static Variant)>>,
}

impl Variants {
    /// None yet.
    pub const fn new() -> Self {
        Self {
            listed: OnceLock::new(),
            launched: Mutex::new(Vec::new()),
        }
    }
}

impl Kernel {
    #[doc(hidden)]
    pub const fn new(description: Description) -> Self {
        Self(description)
    }

    /// The function's name.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// The HIP text that all variants share: the kernel's own code, without the prelude and the schedules.
    pub fn hip(&self) -> &'static str {
        self.0.hip
    }

    /// In words: each loop's line, what it became and why. [`Stream::explain`](crate::Stream::explain) tells which
    /// version a launch takes.
    pub fn explain(&self) -> &'static str {
        self.0.explanation
    }

    /// Every expansion, one for each choice of types and index base. A kernel with const parameters lists none, since each
    /// launch chooses their values.
    pub fn variants(&'static self) -> &'static [Variant] {
        let rows = if self.0.has_const_parameters {
            &[]
        } else {
            self.0.rows
        };
        (self.0.variants)().listed.get_or_init(|| {
            let links = rows.iter().map(|row| row.link).enumerate();
            links
                .filter_map(|(row, link)| Variant::new(&self.0, row, link))
                .collect()
        })
    }

    /// The expansion for a row. `host` knows the values of the const parameters.
    fn variant_at(&'static self, row: usize, host: Host) -> Option<&'static Variant> {
        if !self.0.has_const_parameters {
            let variants = self.variants();
            let found = variants.binary_search_by_key(&row, |variant| variant.row);
            return found.ok().map(|place| &variants[place]);
        }
        // Functions with one address have one code, and so the same constants.
        let address = host as usize;
        let mut launched = (self.0.variants)()
            .launched
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some((_, variant)) = launched
            .iter()
            .find(|(own, variant)| *own == address && variant.row == row)
        {
            return Some(variant);
        }
        let variant = Box::leak(Box::new(Variant::new(&self.0, row, Some(host))?));
        launched.push((address, variant));
        Some(variant)
    }

    /// The expansion with a name such as `gthr_c64_i64_base0`.
    pub fn variant(&'static self, name: &str) -> Option<&'static Variant> {
        self.variants()
            .iter()
            .find(|variant| variant.name() == name)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
