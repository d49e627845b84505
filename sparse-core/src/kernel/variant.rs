//! One expansion of a kernel: its complete HIP text, and the program that is compiled from it.

use std::fmt;
use std::sync::OnceLock;

use super::{Description, Links, Site, Task};
use crate::IndexBase;
use crate::runtime::{Error, ErrorKind, Origin, Program};
use crate::schedule::{self, Shape};

/// A kernel for one choice of types and index base.
pub struct Variant {
    kernel: &'static Description,
    pub(super) row: usize,
    /// One for each shape, made on first use.
    programs: OnceLock<Vec<OnceLock<Box<Program>>>>,
    origin: OnceLock<Origin>,
    pub(super) links: Links,
}

impl Variant {
    /// `None` if it would convert a complex number to a real one.
    pub(super) fn new(kernel: &'static Description, row: usize) -> Option<Self> {
        let mut links = Links::default();
        if let Some(link) = kernel.rows[row].link {
            link(Task::Link(&mut links)).ok()?;
        }
        links.is_valid().then(|| Self {
            kernel,
            row,
            programs: OnceLock::new(),
            origin: OnceLock::new(),
            links,
        })
    }

    /// The kernel's name, its types and its base, such as `gthr_f32_i32_base1`.
    pub fn name(&self) -> &'static str {
        self.kernel.rows[self.row].name
    }

    /// The complete HIP C text, which hiprtc and NVRTC both compile. A launch sets the constants in its first lines to
    /// suit its arguments.
    pub fn source(&self) -> &str {
        self.program(Shape::COMMON).source()
    }

    /// The code object for an AMD or NVIDIA target, such as `gfx942` or `sm_90`. It needs hiprtc or NVRTC, but no GPU.
    pub fn compile(&self, target: &str) -> Result<Vec<u8>, Error> {
        self.program(Shape::COMMON).compile(target)
    }

    /// The program for each shape of arguments that a launch can meet, for the tests of the vendors' compilers.
    #[doc(hidden)]
    pub fn programs(&self) -> Vec<&Program> {
        let shapes = Shape::all(self.kernel.stages).into_iter();
        shapes.map(|shape| self.program(shape)).collect()
    }

    pub(super) fn program(&self, shape: Shape) -> &Program {
        let programs = self
            .programs
            .get_or_init(|| (0..Shape::COUNT).map(|_| OnceLock::new()).collect());
        programs[shape.number()].get_or_init(|| {
            let symbol = self
                .name()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let entries = self.kernel.stages.iter().flat_map(|stage| stage.entries);
            Box::new(Program::new(
                self.name(),
                self.assemble(&symbol, shape),
                entries.map(|entry| format!("{symbol}_{entry}")).collect(),
            ))
        })
    }

    fn assemble(&self, symbol: &str, shape: Shape) -> String {
        let definitions = self.links.definitions();
        let (typedefs, hip) = (self.kernel.rows[self.row].typedefs, self.kernel.hip);
        let own = format!(
            "// ---- The variant ----\n\n#define ENTRY(stage) {symbol}_##stage\n\n\
             namespace kernel {{\n{definitions}{typedefs}\n{hip}}}  // namespace kernel\n"
        );
        let mut source = shape.to_string();
        for file in schedule::prelude(&own, self.kernel.stages) {
            source.push_str(file);
            source.push('\n');
        }
        source + &own
    }

    /// Numbers in the variables that pass between stages.
    pub(super) fn state(&self) -> u64 {
        self.kernel.state + self.links.state()
    }

    pub(super) fn origin(&'static self, base: IndexBase) -> Origin {
        *self.origin.get_or_init(|| {
            Origin::register(move |record| {
                let site: Option<&Site> = self.kernel.sites.get(record.site as usize);
                site.map_or_else(
                    || Error::new(ErrorKind::Driver, "a stream's fault record was overwritten"),
                    |site| site.error(self.kernel.name, record.index, record.len, base),
                )
            })
        })
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Variant")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
