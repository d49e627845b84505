//! Builds the peers' embedded CUDA C++ with nvcc, and keeps the libraries.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const HEADERS: [(&str, &str); 2] = [
    ("peer.cuh", include_str!("../../peers/peer.cuh")),
    ("cusparse.cuh", include_str!("../../peers/cusparse.cuh")),
];
const OPTIONS: [&str; 5] = [
    "-O3",
    "-std=c++17",
    "-shared",
    "-Xcompiler=-fPIC,-fvisibility=hidden",
    "-Xlinker=-s",
];

/// One library of peers. They are apart so that a run compiles and loads only what it needs.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Plain,
    Cusparse,
    Solver,
    Thrust,
    Cub,
}

impl Source {
    pub const ALL: [Self; 5] = [
        Self::Plain,
        Self::Cusparse,
        Self::Solver,
        Self::Thrust,
        Self::Cub,
    ];

    fn text_and_links(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Plain => (include_str!("../../peers/plain.cu"), &[]),
            Self::Cusparse => (include_str!("../../peers/cusparse.cu"), &["-lcusparse"]),
            Self::Solver => (
                include_str!("../../peers/solver.cu"),
                &["-lcusparse", "-lcublas"],
            ),
            Self::Cub => (include_str!("../../peers/cub.cu"), &[]),
            Self::Thrust => (include_str!("../../peers/thrust.cu"), &[]),
        }
    }

    /// The library's file, built for `arch` unless it is there already.
    pub fn library(self, arch: &str) -> Result<PathBuf> {
        let folder = match env::var_os("SPARSE_BENCH_PEERS") {
            Some(folder) => PathBuf::from(folder),
            None => env::current_exe()?.with_file_name("peers"),
        };
        let mut hasher = DefaultHasher::new();
        (self.text_and_links(), HEADERS, OPTIONS).hash(&mut hasher);
        let library = folder.join(format!("{self:?}-{:016x}.so", hasher.finish()).to_lowercase());
        if !library.exists() {
            eprintln!("building {} with nvcc", library.display());
            self.compile(arch, &folder, &library)
                .with_context(|| format!("cannot build {}", library.display()))?;
        }
        Ok(library)
    }

    fn compile(self, arch: &str, folder: &Path, library: &Path) -> Result<()> {
        let (text, links) = self.text_and_links();
        fs::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        for (name, text) in HEADERS.into_iter().chain([("peers.cu", text)]) {
            fs::write(scratch.path().join(name), text)?;
        }
        let toolkit = env::var_os("CUDA_PATH").map(PathBuf::from);
        let output = Command::new(
            toolkit
                .as_ref()
                .map_or("nvcc".into(), |root| root.join("bin/nvcc")),
        )
        .current_dir(&scratch)
        .args(OPTIONS)
        .args([&format!("-arch={arch}"), "peers.cu", "-o", "peers.so"])
        .args(links)
        .args(toolkit.map(|root| format!("-Xlinker=-rpath={}", root.join("lib64").display())))
        .output()
        .context("cannot run nvcc: set CUDA_PATH, or pass --no-peers")?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(fs::rename(scratch.path().join("peers.so"), library)?)
    }
}
