//! The slices and streams of `cudarc`.

use cudarc::driver::CudaContext;
use sparse_core::ErrorKind::{Fault, InvalidArgument};
use sparse_core::{Buffer, Stream};

use super::child::{child, pass};
use crate::kernels::{add, sum};
use crate::spoiled::spoil;
use crate::{Outcome, assert_refused, elsewhere};

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn slices_and_streams_are_used_in_place() {
    let child = child(|| {
        let theirs = CudaContext::new(0).unwrap().new_stream().unwrap();
        let stream = Stream::from_cudarc(&theirs)?;
        assert_eq!(stream.as_raw(), theirs.cu_stream().cast());

        let mut x = Buffer::from_cudarc(theirs.clone_htod(&[1, 2, 3]).unwrap())?;
        add(&stream, &mut x, 10)?;
        add(&stream.device().stream()?, &mut x, 100)?;
        let slice = x.into_cudarc()?;
        assert_eq!(theirs.clone_dtoh(&slice).unwrap(), [111, 112, 113]);

        // SAFETY: `slice` outlives the kernel, and nothing writes it.
        let view = unsafe { Buffer::view_cudarc(&slice.slice(1..), &theirs)? };
        assert_eq!(sum(&stream, &view)?, 225);

        let mut x = Buffer::from_cudarc(slice)?;
        let graph = stream.capture(|s| add(s, &mut x, 1))?;
        assert_refused(x.into_cudarc(), InvalidArgument, &["graph"]);
        graph.launch(&stream)?;
        stream.synchronize()
    });
    pass(&mut child.command());
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn threads_share_the_per_thread_stream_and_a_spoiled_slice_is_not_given_back() {
    let child = child(|| {
        let theirs = CudaContext::new(0).unwrap().per_thread_stream();
        let stream = Stream::from_cudarc(&theirs)?;
        let mut x = Buffer::from_cudarc(theirs.alloc_zeros(1 << 20).unwrap())?;
        for round in 1..=100 {
            add(&stream, &mut x, 1)?;
            assert_eq!(elsewhere(|| sum(&stream, &x))?, round << 20);
        }
        spoil(&stream, &mut x)?;
        assert_refused(x.into_cudarc(), Fault, &["index 70"]);
        Ok(())
    });
    pass(&mut child.command());
}

#[test]
fn a_buffer_that_cudarc_did_not_make_is_not_given_to_it() -> Outcome {
    let x = crate::stream()?.upload(&[1])?;
    assert_refused(x.into_cudarc(), InvalidArgument, &["not cudarc's"]);
    Ok(())
}
