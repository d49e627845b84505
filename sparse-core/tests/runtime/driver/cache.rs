//! The disk cache, as processes on the simulated device meet it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::child::{Child, child, copy_of_the_simulator, pass, passed};
use super::sim::counter;
use crate::kernels::add;
use crate::{Outcome, stream};

/// What each process does.
fn launch() -> Outcome {
    let stream = stream()?;
    let mut x = stream.upload(&[1, 2, 3])?;
    add(&stream, &mut x, 10)?;
    assert_eq!(stream.download(&x)?, [11, 12, 13]);
    println!("compilations: {}.", counter("compilations"));
    Ok(())
}

/// A cache folder that does not exist yet, and the processes that use it.
struct Cache {
    child: Child,
    folder: PathBuf,
    _parent: TempDir,
}

impl Cache {
    fn new(child: Child) -> Cache {
        let parent = tempfile::tempdir().unwrap();
        Cache {
            child,
            folder: parent.path().join("new/cache"),
            _parent: parent,
        }
    }

    fn command(&self, settings: &[&str]) -> Command {
        let folder = format!("SPARSE_CACHE_DIR={}", self.folder.display());
        self.child.simulated(&[&[&*folder], settings].concat())
    }

    /// Runs a process, which must get the right result, and tells whether it had to compile.
    #[track_caller]
    fn misses(&self, settings: &[&str]) -> bool {
        !pass(&mut self.command(settings)).contains("compilations: 0.")
    }

    fn files(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(&self.folder).unwrap();
        files.map(|file| file.unwrap().path()).collect()
    }

    /// Fills the cache, and gives its one entry.
    fn fill(&self) -> PathBuf {
        assert!(self.misses(&[]));
        let [entry] = self.files().try_into().unwrap();
        entry
    }

    /// Leaves the cache empty, and gives a process that can write all but the end of an entry.
    /// `signal` is what it does when it reaches that limit.
    fn cramped(&self, signal: libc::sighandler_t) -> Command {
        let entry = self.fill();
        let room = fs::metadata(&entry).unwrap().len() - 100;
        fs::remove_file(entry).unwrap();
        let limit = |bytes| libc::rlimit {
            rlim_cur: bytes,
            rlim_max: bytes,
        };
        let mut command = self.command(&[]);
        // SAFETY: these calls may be made between `fork` and `exec`.
        unsafe {
            command.pre_exec(move || {
                libc::setrlimit(libc::RLIMIT_CORE, &limit(0));
                libc::setrlimit(libc::RLIMIT_FSIZE, &limit(room));
                libc::signal(libc::SIGXFSZ, signal);
                Ok(())
            });
        }
        command
    }
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn eight_processes_fill_one_empty_cache_at_once() {
    let cache = Cache::new(child(|| launch()));
    for process in [(); 8].map(|()| cache.command(&[]).spawn().unwrap()) {
        passed(process.wait_with_output().unwrap());
    }
    assert_eq!(cache.files().len(), 1);
    assert!(!cache.misses(&[]));
}

#[test]
fn an_entry_that_is_cut_short_or_altered_is_replaced() {
    let cache = Cache::new(child(|| launch()));
    let entry = cache.fill();
    let whole = fs::read(&entry).unwrap();
    let flipped = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    };
    let (cut, longer) = (
        whole[..whole.len() - 1].to_vec(),
        [&whole[..], &[0]].concat(),
    );
    for spoilt in [
        Vec::new(),
        cut,
        longer,
        flipped(15),
        flipped(whole.len() - 2000),
    ] {
        fs::write(&entry, spoilt).unwrap();
        assert!(cache.misses(&[]));
        assert!(!cache.misses(&[]));
    }
}

#[test]
fn a_folder_that_is_read_only_is_still_read() {
    let cache = Cache::new(child(|| launch()));
    let entry = cache.fill();
    set_mode(&cache.folder, 0o500);
    let run = |settings| {
        const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
        let mut command = cache.command(settings);
        // SAFETY: the call may be made between `fork` and `exec`.
        unsafe {
            // Root, too, is then bound by a folder's mode. For other users this does nothing.
            command.pre_exec(|| {
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
                Ok(())
            });
        }
        pass(&mut command)
    };
    assert!(run(&[]).contains("compilations: 0."));
    assert!(run(&["SIM_LANES=32"]).contains("compilations: 1."));
    set_mode(&cache.folder, 0o700);
    assert_eq!(cache.files(), [entry]);
}

#[test]
fn a_folder_that_cannot_exist_costs_only_time() {
    let cache = Cache::new(child(|| launch()));
    fs::write(cache.folder.parent().unwrap(), "a file").unwrap();
    assert!(cache.misses(&[]));
}

#[test]
fn a_write_that_runs_out_of_room_leaves_nothing() {
    let cache = Cache::new(child(|| launch()));
    pass(&mut cache.cramped(libc::SIG_IGN));
    assert_eq!(cache.files().len(), 0);
}

#[test]
fn what_a_killed_writer_leaves_is_never_used() {
    let cache = Cache::new(child(|| launch()));
    let killed = cache.cramped(libc::SIG_DFL).output().unwrap();
    assert_eq!(killed.status.signal(), Some(libc::SIGXFSZ));
    assert_eq!(cache.files().len(), 1, "it died while writing");
    assert!(cache.misses(&[]));
    assert!(!cache.misses(&[]));
}

#[test]
fn a_changed_text_target_option_or_compiler_never_gets_old_code() {
    let cache = Cache::new(child(|| launch()));
    let rocm = copy_of_the_simulator();
    let copy = &format!("ROCM_PATH={}", rocm.path().display());
    assert!(cache.misses(&[copy]));
    assert!(!cache.misses(&[copy]));
    assert!(cache.misses(&[copy, "TEST_PREFIX=constexpr int N = 1;"]));
    assert!(cache.misses(&[copy, "TEST_PREFIX=constexpr int N = 2;"]));
    assert!(cache.misses(&[copy, "SIM_LANES=32"]));
    assert!(cache.misses(&[copy, "HIPRTC_COMPILE_OPTIONS_APPEND=-O1"]));
    // An update in place, to a file of the same size and version number.
    let library = File::open(rocm.path().join("lib/libhiprtc.so.6")).unwrap();
    library.set_modified(SystemTime::now()).unwrap();
    assert!(cache.misses(&[copy]));
}

#[test]
fn an_entry_under_another_ones_name_is_not_used() {
    let cache = Cache::new(child(|| launch()));
    let wide = cache.fill();
    assert!(cache.misses(&["SIM_LANES=32"]));
    let narrow = cache.files().into_iter().find(|file| *file != wide);
    fs::rename(narrow.unwrap(), wide).unwrap();
    assert!(cache.misses(&[]));
}

#[test]
fn past_its_cap_it_drops_the_entries_used_longest_ago_and_nothing_else() {
    let cache = Cache::new(child(|| launch()));
    let age = |file: &Path, days: u64| {
        let time = SystemTime::now() - Duration::from_secs(days * 86_400);
        File::open(file).unwrap().set_modified(time).unwrap();
    };
    let used = cache.fill();
    age(&used, 9);
    let [notes, older, newer] =
        ["notes.txt", "1.sparse-kernel", "2.sparse-kernel"].map(|name| cache.folder.join(name));
    for (file, days) in [(&notes, 3), (&older, 2), (&newer, 1)] {
        fs::write(file, vec![0; 600 << 10]).unwrap();
        age(file, days);
    }
    assert!(!cache.misses(&["SPARSE_CACHE_LIMIT_MIB=1"]));
    assert!(cache.misses(&["SPARSE_CACHE_LIMIT_MIB=1", "SIM_LANES=32"]));
    let kept = [used, notes, older, newer].map(|file| file.exists());
    assert_eq!(kept, [true, true, false, true]);
}

#[test]
fn a_cap_of_zero_turns_it_off_and_a_bad_one_is_an_error() {
    let cache = Cache::new(child(|| launch()));
    assert!(cache.misses(&["SPARSE_CACHE_LIMIT_MIB=0"]));
    assert!(!cache.folder.exists());
    let refused = cache
        .command(&["SPARSE_CACHE_LIMIT_MIB=1G"])
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&refused.stderr);
    assert!(
        text.contains("SPARSE_CACHE_LIMIT_MIB=1G: expected"),
        "{text}"
    );
}

#[test]
fn only_its_owner_can_write_to_it() {
    let cache = Cache::new(child(|| launch()));
    let mut command = cache.command(&[]);
    // SAFETY: the call may be made between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            libc::umask(0);
            Ok(())
        });
    }
    pass(&mut command);
    let [entry] = cache.files().try_into().unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&cache.folder), mode(&entry)), (0o700, 0o600));
    // An entry that others could have written is not run.
    set_mode(&entry, 0o620);
    assert!(cache.misses(&[]));
    assert_eq!(mode(&entry), 0o600);
}
