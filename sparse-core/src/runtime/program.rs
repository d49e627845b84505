//! From HIP text to functions that a GPU can launch, at their first use.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::panic::resume_unwind;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError, RwLock};
use std::thread;
use std::time::Instant;

use super::gpu::Gpu;
use super::jit::Compiler;
use super::{Bundle, Device, Error, Function, lock, profile};

/// That of a main thread on Linux, which the compilers are written for.
const COMPILER_STACK: usize = 8 << 20;

/// One HIP text, compiled once a process for each target and loaded once for each device.
pub struct Program {
    name: String,
    source: String,
    entries: Vec<String>,
    /// The size of a wave, if the text is for one size only.
    lanes: Option<u32>,
    is_recorded: AtomicBool,
    /// Locked while compiling and loading, so that of many threads one does the work.
    compiled: Mutex<Vec<Compiled>>,
    loaded: RwLock<Vec<(&'static Gpu, Vec<Function>)>>,
}

struct Compiled {
    compiler: &'static Compiler,
    target: String,
    code: Arc<[u8]>,
}

impl Program {
    /// `entries` are the names of the `extern "C" __global__` functions in `source`.
    pub fn new(name: &str, source: String, entries: Vec<String>) -> Program {
        Program {
            name: name.to_owned(),
            source,
            entries,
            lanes: None,
            is_recorded: AtomicBool::new(false),
            compiled: Mutex::default(),
            loaded: RwLock::default(),
        }
    }

    /// Says that the text compiles only for GPUs whose waves have this many lanes.
    pub(crate) fn for_lanes(mut self, lanes: u32) -> Program {
        self.lanes = Some(lanes);
        self
    }

    /// The size of a wave, if the text is for one size only.
    pub fn lanes(&self) -> Option<u32> {
        self.lanes
    }

    /// Adds the text to the bundle that `SPARSE_RECORD` names, if there is one.
    pub fn record(&self) -> Result<(), Error> {
        if let Some(bundle) = Bundle::being_recorded()
            && !self.is_recorded.load(Ordering::Relaxed)
        {
            let name_variable =
                |error: Error| Error::new(error.kind(), format!("SPARSE_RECORD: {error}"));
            self.add_to(bundle).map_err(name_variable)?;
            self.is_recorded.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    pub(crate) fn add_to(&self, bundle: &Bundle) -> Result<(), Error> {
        bundle.add_source(&self.name, &self.source, self.lanes)
    }

    /// The HIP text.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The entry numbered `entry` on `device`, compiled and loaded if this is its first use there.
    pub fn function(&self, device: &Device, entry: usize) -> Result<Function, Error> {
        let Some(gpu) = device.gpu.filter(|_| entry < self.entries.len()) else {
            let message = format!("`{}` has no entry {entry} for {device}", self.name);
            return Err(Error::invalid(message));
        };
        match self.loaded(gpu, entry) {
            Some(function) => Ok(function),
            None => self.load(gpu, entry),
        }
    }

    /// Compiles those of the programs that `device` has not loaded, each on a thread of its own.
    pub(crate) fn compile_together(programs: &[&Program], device: &Device) -> Result<(), Error> {
        let Some(gpu) = device.gpu else { return Ok(()) };
        let is_missing = |program: &&Program| program.loaded(gpu, 0).is_none();
        let mut missing = Vec::from_iter(programs.iter().copied().filter(is_missing));
        missing.sort_unstable_by_key(|&program| ptr::from_ref(program));
        missing.dedup_by_key(|program| ptr::from_ref(*program));
        if missing.len() < 2 || Bundle::in_use()?.is_some() {
            return Ok(());
        }
        let start = Instant::now();
        let (compiler, target) = gpu.compiler.clone()?;
        let outcome = thread::scope(|scope| {
            let spawn = |place: usize| {
                let (program, target) = (missing[place], &target);
                let compile = move || program.code(&mut lock(&program.compiled), compiler, target);
                // A program that gets no thread is compiled when it is loaded.
                let thread = thread::Builder::new().stack_size(COMPILER_STACK);
                thread.spawn_scoped(scope, compile).ok()
            };
            let threads = Vec::from_iter((0..missing.len()).filter_map(spawn));
            let mut outcomes = threads.into_iter().map(|thread| thread.join());
            outcomes.try_for_each(|outcome| {
                outcome
                    .unwrap_or_else(|panic| resume_unwind(panic))
                    .map(drop)
            })
        });
        profile::note_compiling(start.elapsed());
        outcome
    }

    /// The code object for `target`, such as `gfx942` or `sm_90`. No GPU is needed.
    pub fn compile(&self, target: &str) -> Result<Vec<u8>, Error> {
        let compiler = Compiler::for_target(target)?;
        let code = self.code(&mut lock(&self.compiled), compiler, target)?;
        Ok(code.to_vec())
    }

    fn loaded(&self, gpu: &Gpu, entry: usize) -> Option<Function> {
        let loaded = self.loaded.read().unwrap_or_else(PoisonError::into_inner);
        let (_, functions) = loaded.iter().find(|(found, _)| ptr::eq(*found, gpu))?;
        Some(functions[entry])
    }

    #[cold]
    fn load(&self, gpu: &'static Gpu, entry: usize) -> Result<Function, Error> {
        let mut compiled = lock(&self.compiled);
        if let Some(function) = self.loaded(gpu, entry) {
            return Ok(function);
        }
        let start = Instant::now();
        self.record()?;
        let functions = match self.load_from_bundle(gpu)? {
            Some(functions) => functions,
            None => {
                let (compiler, target) = gpu.compiler.clone()?;
                let code = self.code(&mut compiled, compiler, &target)?;
                gpu.connection.load(code, &self.entries)?
            }
        };
        profile::note_compiling(start.elapsed());
        let function = functions[entry];
        let mut loaded = self.loaded.write().unwrap_or_else(PoisonError::into_inner);
        loaded.push((gpu, functions));
        Ok(function)
    }

    /// `None` if the program has to be compiled.
    fn load_from_bundle(&self, gpu: &Gpu) -> Result<Option<Vec<Function>>, Error> {
        let Some(bundle) = Bundle::in_use()? else {
            return Ok(None);
        };
        let connection = &gpu.connection;
        let target = &connection.properties.target;
        let code = bundle.code(connection.driver, &self.source, target);
        let cause = match code.map(|code| connection.load(code.into(), &self.entries)) {
            Some(Ok(functions)) => return Ok(Some(functions)),
            Some(Err(refusal)) => format!(" ({refusal})"),
            None => String::new(),
        };
        let miss = format!(
            "the bundle {} has no usable code of `{}` for {target}{cause}",
            bundle.folder().display(),
            self.name
        );
        if let Err(error) = &gpu.compiler {
            return Err(Error::unavailable(format!(
                "{miss}, and it cannot be compiled: {error}"
            )));
        }
        static WARNING: Once = Once::new();
        WARNING.call_once(|| {
            // `eprintln!` would panic on a closed pipe.
            let _ = writeln!(
                io::stderr(),
                "warning: {miss}; what it lacks is compiled at first use"
            );
        });
        Ok(None)
    }

    fn code(
        &self,
        compiled: &mut Vec<Compiled>,
        compiler: &'static Compiler,
        target: &str,
    ) -> Result<Arc<[u8]>, Error> {
        let same = |found: &&Compiled| ptr::eq(found.compiler, compiler) && found.target == target;
        if let Some(found) = compiled.iter().find(same) {
            return Ok(found.code.clone());
        }
        let code: Arc<[u8]> = compiler.code(&self.name, &self.source, target)?.into();
        compiled.push(Compiled {
            compiler,
            target: target.to_owned(),
            code: code.clone(),
        });
        Ok(code)
    }
}

/// The programs that one hand-written text gives for different keys, such as types. Each lasts as long as the process.
pub(crate) struct Programs<K>(Mutex<BTreeMap<K, &'static Program>>);

impl<K: Ord> Programs<K> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// Only the first call for a key runs `make`.
    pub fn get(&self, key: K, make: impl FnOnce() -> Program) -> &'static Program {
        let leak = || &*Box::leak(Box::new(make()));
        lock(&self.0).entry(key).or_insert_with(leak)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
