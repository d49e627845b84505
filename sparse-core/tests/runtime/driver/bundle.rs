//! Bundles of code that is compiled ahead of time, as processes on the simulated device meet them.

use std::fs;
use std::path::{Path, PathBuf};

use sparse_core::ErrorKind::{InvalidArgument, Io};
use sparse_core::{Bundle, Device, sparse_kernel};
use tempfile::TempDir;

use super::child::{Child, child, copy_of_the_simulator, pass};
use super::sim::counter;
use crate::kernels::add;
use crate::{Outcome, assert_refused};

/// What each process does: compile the bundle `TEST_COMPILE` if there is one, and else launch a kernel.
fn job() -> Outcome {
    if let Some(folder) = std::env::var_os("TEST_COMPILE") {
        assert_eq!(Bundle::new(folder).compile("gfx942")?, 1);
        return Ok(());
    }
    if let Some(folder) = std::env::var_os("TEST_INSTALL") {
        Bundle::new(folder).install()?;
    }
    let launch = || {
        let stream = Device::best()?.stream()?;
        let mut x = stream.upload(&[1, 2, 3])?;
        add(&stream, &mut x, 10)?;
        stream.download(&x)
    };
    match launch() {
        Ok(x) => assert_eq!(x, [11, 12, 13]),
        Err(error) => println!("failed: {error}"),
    }
    println!("compilations: {}.", counter("compilations"));
    Ok(())
}

fn setting(name: &str, folder: &Path) -> String {
    format!("{name}={}", folder.display())
}

/// A bundle that was recorded on a gfx1100 and compiled for gfx942.
struct Shipped {
    child: Child,
    folder: TempDir,
}

impl Shipped {
    fn new(child: Child) -> Shipped {
        let folder = tempfile::tempdir().unwrap();
        let record = setting("SPARSE_RECORD", folder.path());
        pass(&mut child.simulated(&[&record, "SIM_LANES=32"]));
        pass(&mut child.simulated(&[&setting("TEST_COMPILE", folder.path())]));
        Shipped { child, folder }
    }

    fn run(&self, settings: &[&str]) -> String {
        let bundle = setting("SPARSE_BUNDLE", self.folder.path());
        pass(&mut self.child.simulated(&[&[&*bundle], settings].concat()))
    }

    /// Runs a process that has to do without the bundle's code, and say so.
    #[track_caller]
    fn assert_misses(&self, settings: &[&str]) {
        let text = self.run(settings);
        assert!(text.contains("warning: the bundle"), "{text}");
        assert!(!text.contains("failed"), "{text}");
    }

    fn entry(&self) -> PathBuf {
        let mut files = fs::read_dir(self.folder.path().join("gfx942")).unwrap();
        files.next().unwrap().unwrap().path()
    }
}

#[test]
fn a_fresh_machine_needs_no_compiler() {
    let shipped = Shipped::new(child(|| job()));
    fs::remove_dir_all(shipped.folder.path().join("sources")).unwrap();
    let no_cache = "SPARSE_CACHE_LIMIT_MIB=0";
    let assert_hits = |settings: &[&str]| {
        let text = shipped.run(settings);
        assert!(text.contains("compilations: 0."), "{text}");
        assert!(
            !text.contains("failed") && !text.contains("warning"),
            "{text}"
        );
    };
    assert_hits(&[no_cache]);
    let install = setting("TEST_INSTALL", shipped.folder.path());
    assert_hits(&[no_cache, &install, "SPARSE_BUNDLE=nowhere"]);

    let rocm = copy_of_the_simulator();
    fs::remove_file(rocm.path().join("lib/libhiprtc.so.6")).unwrap();
    let no_compiler = setting("ROCM_PATH", rocm.path());
    assert_hits(&[&no_compiler]);
    let text = shipped.run(&[&no_compiler, "TEST_PREFIX=// another text"]);
    assert!(text.contains("failed: the bundle"), "{text}");
    assert!(
        text.contains("`tests` for gfx942") && text.contains("libhiprtc"),
        "{text}"
    );
}

#[test]
fn stale_damaged_and_foreign_code_is_not_used() {
    let shipped = Shipped::new(child(|| job()));
    shipped.assert_misses(&["TEST_PREFIX=// another text"]);
    let folder = shipped.folder.path();
    fs::rename(folder.join("gfx942"), folder.join("gfx1100")).unwrap();
    shipped.assert_misses(&["SIM_LANES=32"]);
    fs::rename(folder.join("gfx1100"), folder.join("gfx942")).unwrap();

    let entry = shipped.entry();
    let whole = fs::read(&entry).unwrap();
    let mut altered = whole.clone();
    altered[whole.len() - 100] ^= 1;
    for damaged in [&altered[..], &whole[..whole.len() - 1], &[]] {
        fs::write(&entry, damaged).unwrap();
        shipped.assert_misses(&[]);
    }
    fs::remove_file(&entry).unwrap();
    std::os::unix::fs::symlink("/dev/zero", &entry).unwrap();
    shipped.assert_misses(&[]);
}

#[test]
fn a_folder_that_cannot_be_used_is_named() {
    let child = child(|| job());
    let file = tempfile::NamedTempFile::new().unwrap();
    for (variable, words) in [
        ("SPARSE_BUNDLE", "SPARSE_BUNDLE: cannot read the bundle"),
        ("SPARSE_RECORD", "SPARSE_RECORD: cannot write"),
    ] {
        let text = pass(&mut child.simulated(&[&setting(variable, file.path())]));
        assert!(text.contains(words), "{text}");
    }
    assert_refused(Bundle::new(file.path()).install(), Io, &["cannot read"]);
    let empty = tempfile::tempdir().unwrap();
    let compiled = Bundle::new(empty.path()).compile("gfx942");
    assert_refused(compiled, InvalidArgument, &["no programs", "SPARSE_RECORD"]);
}

#[sparse_kernel]
fn double(x: &mut [i32]) {
    for i in 0..x.len() {
        x[i] *= 2;
    }
}

fn sources(bundle: &Path) -> Vec<std::ffi::OsString> {
    let files = fs::read_dir(bundle.join("sources")).unwrap();
    files.map(|file| file.unwrap().file_name()).collect()
}

#[test]
fn an_added_variant_has_what_its_launches_record() -> Outcome {
    let child = child(|| {
        let stream = crate::stream()?;
        let mut x = stream.upload(&[1, 2])?;
        double(&stream, &mut x)?;
        stream.offsets(&x, sparse_core::IndexBase::Zero)?;
        stream.capture(|stream| stream.clear(&mut x))?;
        Ok(())
    });
    let [recorded, added] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    pass(&mut child.simulated(&[&setting("SPARSE_RECORD", recorded.path())]));
    Bundle::new(added.path()).add(&double::KERNEL.variants()[0])?;
    let recorded = sources(recorded.path());
    assert_eq!(recorded.len(), 3, "{recorded:?}");
    let added = sources(added.path());
    assert!(
        recorded.iter().all(|file| added.contains(file)),
        "{recorded:?} {added:?}"
    );
    Ok(())
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn real_compilers_fill_a_bundle() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let bundle = Bundle::new(folder.path());
    bundle.add(&double::KERNEL.variants()[0])?;
    for target in ["gfx942", "sm_90"] {
        let programs = bundle.compile(target)?;
        assert_eq!(programs, sources(folder.path()).len());
        assert_eq!(
            fs::read_dir(folder.path().join(target)).unwrap().count(),
            programs
        );
    }
    assert_refused(
        bundle.compile("gfx/../x"),
        InvalidArgument,
        &["unknown target"],
    );
    Ok(())
}
