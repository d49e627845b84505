//! One expansion of a kernel: its complete HIP text, and the program that is compiled from it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::OnceLock;

use super::{Description, Host, Links, Site, Task};
use crate::IndexBase;
use crate::runtime::{Device, Error, ErrorKind, FaultRecord, Function, Origin, Program};
use crate::schedule::{self, Plan, Primitive, Shape, Stage, Types};

/// A kernel for one choice of types and index base.
pub struct Variant {
    kernel: &'static Description,
    pub(super) row: usize,
    /// One for each shape and version, and for each shape with all versions, made on first use.
    programs: OnceLock<Vec<OnceLock<Box<Program>>>>,
    origin: OnceLock<Origin>,
    pub(super) links: Links,
}

impl Variant {
    /// `None` if it would convert a complex number to a real one.
    pub(super) fn new(
        kernel: &'static Description,
        row: usize,
        link: Option<Host>,
    ) -> Option<Self> {
        let mut links = Links::default();
        if let Some(link) = link {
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
        self.program(Shape::COMMON, None).source()
    }

    /// The code object for an AMD or NVIDIA target, such as `gfx942` or `sm_90`. It needs hiprtc or NVRTC, but no GPU.
    pub fn compile(&self, target: &str) -> Result<Vec<u8>, Error> {
        self.program(Shape::COMMON, None).compile(target)
    }

    /// The program for each version and shape of arguments that a launch can meet, for the tests of the vendors' compilers.
    #[doc(hidden)]
    pub fn programs(&self) -> Vec<&Program> {
        self.programs_for(|_| true)
    }

    /// The programs that a bundle gets.
    pub(crate) fn usual_programs(&self) -> Vec<&Program> {
        self.programs_for(|shape| shape.is_usual())
    }

    /// Those of its primitives, for every kind of GPU.
    #[doc(hidden)]
    pub fn primitive_programs(&self) -> Vec<&'static Program> {
        let primitives = (0..self.kernel.primitives.len()).map(|number| self.primitive(number));
        let programs = primitives.flat_map(|(primitive, types)| primitive.programs(types, None));
        programs.collect()
    }

    pub(crate) fn primitive(&self, number: usize) -> (&Primitive, &Types) {
        let types = self.kernel.rows[self.row].types;
        (&self.kernel.primitives[number], &types[number])
    }

    fn programs_for(&self, is_wanted: fn(&Shape) -> bool) -> Vec<&Program> {
        let stages = self.kernel.stages.iter();
        let versions: BTreeSet<_> = stages.map(|stage| self.version_of(stage)).collect();
        let mut programs = Vec::new();
        for version in versions {
            let shapes = Shape::all(stages_of(self.kernel.stages, version));
            programs.extend(
                shapes
                    .into_iter()
                    .filter(is_wanted)
                    .map(|shape| self.program(shape, version)),
            );
        }
        programs
    }

    /// Compiles a plan's programs side by side, if it has primitives. The sort takes longer than most kernels.
    pub(crate) fn compile_for(
        &self,
        device: &Device,
        shape: Shape,
        plan: &Plan,
    ) -> Result<(), Error> {
        let gpu = device.gpu();
        let of_primitive = |number| {
            let (primitive, types) = self.primitive(number);
            primitive.programs(types, gpu.as_ref())
        };
        let primitives = Vec::from_iter(plan.primitives().flat_map(of_primitive));
        if primitives.is_empty() {
            return Ok(());
        }
        let stages = plan
            .launches()
            .map(|planned| &self.kernel.stages[planned.stage]);
        let own = stages.map(|stage| self.program(shape, self.version_of(stage)));
        let all = Vec::from_iter(own.chain(primitives));
        Program::compile_together(&all, device)
    }

    /// Entry `entry` of a stage. Only that stage's version is compiled for it.
    pub(crate) fn function(
        &self,
        device: &Device,
        shape: Shape,
        stage: usize,
        entry: usize,
    ) -> Result<Function, Error> {
        let version = self.version_of(&self.kernel.stages[stage]);
        let earlier = stages_of(&self.kernel.stages[..stage], version);
        let first: usize = earlier.map(|stage| stage.entries.len()).sum();
        self.program(shape, version).function(device, first + entry)
    }

    /// The stage's version, or `None` if the kernel has only one.
    fn version_of(&self, stage: &Stage) -> Option<usize> {
        let has_others = self
            .kernel
            .stages
            .iter()
            .any(|other| other.version != stage.version);
        has_others.then_some(stage.version)
    }

    /// The program of one version, or with `None` of all versions together.
    fn program(&self, shape: Shape, version: Option<usize>) -> &Program {
        let place =
            |version: Option<usize>| version.map_or(0, |version| version + 1) * Shape::COUNT;
        let programs = self.programs.get_or_init(|| {
            let last = self
                .kernel
                .stages
                .iter()
                .filter_map(|stage| self.version_of(stage))
                .max();
            (0..place(last) + Shape::COUNT)
                .map(|_| OnceLock::new())
                .collect()
        });
        programs[place(version) + shape.number()].get_or_init(|| {
            let symbol = self
                .name()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let entries = stages_of(self.kernel.stages, version).flat_map(|stage| stage.entries);
            Box::new(Program::new(
                self.name(),
                self.assemble(&symbol, shape, version),
                entries.map(|entry| format!("{symbol}_{entry}")).collect(),
            ))
        })
    }

    fn assemble(&self, symbol: &str, shape: Shape, version: Option<usize>) -> String {
        let is_wanted = version.map_or("1".to_owned(), |version| format!("(number == {version})"));
        let definitions = self.links.definitions();
        let typedefs = self.kernel.rows[self.row].typedefs;
        let hip = self.kernel.hip;
        let own = format!(
            "// ---- The variant ----\n\n#define ENTRY(stage) {symbol}_##stage\n\
             #define VERSION(number) {is_wanted}\n\n\
             namespace kernel {{\n{definitions}{typedefs}\n{hip}}}  // namespace kernel\n"
        );
        let mut source = shape.to_string();
        for file in schedule::prelude(&own, self.kernel.stages) {
            source.push_str(file);
            source.push('\n');
        }
        source + &own
    }

    pub(super) fn origin(&'static self, base: IndexBase) -> Origin {
        *self.origin.get_or_init(|| {
            let describe = move |record: FaultRecord| {
                if let Some(error) = super::Fault::of_full_arena(self.kernel.name, &record) {
                    return error;
                }
                let site: Option<&Site> = self.kernel.sites.get(record.site as usize);
                site.map_or_else(
                    || Error::new(ErrorKind::Driver, "a stream's fault record was overwritten"),
                    |site| site.error(self.kernel.name, record.index, record.len, base),
                )
            };
            Origin::with_wording(describe, self.kernel)
        })
    }
}

/// The stages of one version, or of all.
fn stages_of(stages: &[Stage], version: Option<usize>) -> impl Iterator<Item = &Stage> {
    let is_wanted = move |stage: &&Stage| version.is_none_or(|version| version == stage.version);
    stages.iter().filter(is_wanted)
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Variant")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
