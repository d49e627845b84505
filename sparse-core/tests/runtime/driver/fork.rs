//! A child of `fork`, which has none of its parent's threads.

use std::panic::{self, AssertUnwindSafe};

use sparse_core::ErrorKind::Unavailable;
use sparse_core::{Device, sparse_kernel};

use super::child::{child, pass};
use crate::kernels::add;
use crate::{Outcome, assert_refused, stream};

/// Runs `job` in a child of `fork`, which dies if it hangs.
fn forked(job: impl FnOnce() -> Outcome) {
    // SAFETY: no other thread is inside the runtime, and the child never returns from here.
    unsafe {
        let process = libc::fork();
        assert!(process >= 0);
        if process == 0 {
            libc::alarm(60);
            let result = panic::catch_unwind(AssertUnwindSafe(|| job().unwrap()));
            libc::_exit(result.is_err().into());
        }
        let mut status = -1;
        libc::waitpid(process, &mut status, 0);
        assert_eq!(status, 0, "the child's wait status");
    }
}

#[sparse_kernel]
fn count(x: &[u32]) -> u32 {
    let mut total: u32 = 0;
    for i in 0..x.len() {
        total += x[i] + 1;
    }
    total
}

#[test]
fn large_kernels_run_on_the_cpu_in_children_and_grandchildren() {
    let child = child(|| {
        let stream = Device::cpu()?.stream()?;
        let x = stream.zeros(1 << 20)?;
        let run = || count(&stream, &x).map(|total| assert_eq!(total, 1 << 20));
        run()?;
        forked(|| {
            run()?;
            forked(run);
            Ok(())
        });
        run()
    });
    pass(child.command().env("RAYON_NUM_THREADS", "2"));
}

#[test]
fn a_gpu_that_the_parent_has_used_is_refused() {
    child(|| {
        let stream = stream()?;
        let mut x = stream.upload(&[1])?;
        let graph = stream.capture(|s| add(s, &mut x, 1))?;
        graph.launch(&stream)?;
        let device = stream.device().clone();
        let name = device.backend().to_string();
        // The child drops these too.
        let mut inherited = Some((stream, graph));
        forked(|| {
            let (stream, graph) = inherited.take().unwrap();
            let refused = |result| assert_refused(result, Unavailable, &["`fork`"]);
            refused(add(&stream, &mut x, 1));
            refused(stream.write(&mut x, &[5]));
            refused(stream.synchronize());
            refused(graph.launch(&stream));
            refused(name.parse::<Device>().map(drop));
            assert!(!stream.has_fault());
            Ok(())
        });
        assert_eq!(device.stream()?.download(&x)?, [2]);
        Ok(())
    })
    .pass_on_a_gpu();
}
