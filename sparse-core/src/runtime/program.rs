//! From HIP text to functions that a GPU can launch, at their first use.

use std::fmt;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Instant;

use super::gpu::Gpu;
use super::jit::Compiler;
use super::{Device, Error, Function, lock, profile};

/// One HIP text, compiled once a process for each target and loaded once for each device.
pub struct Program {
    name: String,
    source: String,
    entries: Vec<String>,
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
            compiled: Mutex::default(),
            loaded: RwLock::default(),
        }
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
        let code = self.code(&mut compiled, gpu.compiler, &gpu.compile_target)?;
        let functions = gpu.connection.load(code, &self.entries)?;
        profile::note_compiling(start.elapsed());
        let function = functions[entry];
        let mut loaded = self.loaded.write().unwrap_or_else(PoisonError::into_inner);
        loaded.push((gpu, functions));
        Ok(function)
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

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
