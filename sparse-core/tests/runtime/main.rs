//! The runtime, through its public calls, on the device that `SPARSE_DEVICE` names.

mod faults;
mod graphs;
mod kernels;
mod memory;
mod promises;
mod spoiled;
mod streams;
mod threads;

// The simulator runs nowhere else.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod driver;

use sparse_core::{Device, Error, ErrorKind, Stream};

type Outcome = Result<(), Error>;

fn stream() -> Result<Stream, Error> {
    Device::best()?.stream()
}

/// Runs `job` on a new thread, which has been told of no fault.
fn elsewhere<R: Send>(job: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| scope.spawn(job).join().unwrap())
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, kind: ErrorKind, words: &[&str]) {
    let Err(error) = result else {
        panic!("expected an error with {words:?}");
    };
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no `{word}` in: {error}");
    }
}
