//! The library in a child of `fork`. The test has a process to itself, so no other is under way at the `fork`.

#![cfg(target_os = "linux")]

use std::panic;

use sparse_kernels::market::{Reader, Triplets, Writer};
use sparse_kernels::{Device, Error};

/// Writes a matrix, reads it back and transposes it.
fn write_read_and_transpose(n: i32) -> Result<(), Error> {
    let matrix = Triplets {
        rows: n as usize,
        cols: n as usize,
        row_ind: (0..n).collect(),
        col_ind: (0..n).rev().collect(),
        values: (0..n).map(f64::from).collect(),
    };
    let mut text = Vec::new();
    Writer::new("a.mtx", &mut text).write(&matrix)?;
    let read = Reader::new("a.mtx", &text[..])?.read::<f64, i32>()?;
    assert!(read == matrix);

    let stream = Device::cpu()?.stream()?;
    let transposed = read.upload(&stream)?.transpose(&stream)?;
    let values = stream.download(transposed.values())?;
    assert!(values.iter().eq(matrix.values.iter().rev()));
    Ok(())
}

#[test]
fn a_child_works_with_files_as_its_parent_did() {
    let work = || {
        write_read_and_transpose(3).unwrap();
        write_read_and_transpose(100_000).unwrap();
    };
    // The program's own use of rayon starts the global pool.
    rayon::join(|| (), || ());
    work();
    // SAFETY: no other thread is inside the library, and the child never returns from here.
    unsafe {
        let process = libc::fork();
        assert!(process >= 0);
        if process == 0 {
            libc::alarm(60);
            libc::_exit(panic::catch_unwind(work).is_err().into());
        }
        let mut status = -1;
        libc::waitpid(process, &mut status, 0);
        assert_eq!(status, 0, "the child's wait status");
    }
}
