//! What some releases of ROCm do, which the simulated device does too. Each test shows the behaviour
//! through HIP's own calls, and then that the runtime is not hurt by it.

use sparse_core::ErrorKind::{Driver, OutOfMemory};
use sparse_core::{ArrayMut, Stream};

use super::child::{child, pass};
use super::sim::{counter, failing, set};
use super::vendor;
use crate::kernels::add;
use crate::{assert_refused, stream};

#[test]
fn zeros_in_a_graph_do_not_depend_on_a_recorded_memset() {
    let child = child(|| {
        let (ours, raw) = (stream()?, vendor::create_stream());
        // SAFETY: the stream is never destroyed, and each graph's launch is waited for.
        let wrapped = unsafe { Stream::from_raw(ours.device(), raw)? };
        let mut x = wrapped.upload(&[1; 3])?;
        let graph = vendor::capture(raw, || vendor::zero(raw, x.as_mut_ptr(), 3));
        vendor::launch(graph, raw);
        assert_ne!(wrapped.download(&x)?, [0; 3]);

        let graph = vendor::capture(raw, || wrapped.clear(&mut x).unwrap());
        vendor::launch(graph, raw);
        assert_eq!(wrapped.download(&x)?, [0; 3]);

        let inner = ours.capture(|s| s.clear(&mut x))?;
        let outer = vendor::capture(raw, || inner.launch(&wrapped).unwrap());
        let launches: [&dyn Fn(); 2] = [&|| inner.launch(&ours).unwrap(), &|| {
            vendor::launch(outer, raw)
        }];
        for launch in launches {
            wrapped.write(&mut x, &[1; 3])?;
            launch();
            assert_eq!(wrapped.download(&x)?, [0; 3]);
        }
        Ok(())
    });
    pass(&mut child.simulated(&[]));
}

#[test]
fn a_graph_is_built_without_a_capture_that_another_thread_could_spoil() {
    let child = child(|| {
        let stream = stream()?;
        let (mut x, mut y) = (stream.zeros(1)?, stream.zeros(1)?);
        let graph = stream.capture(|s| add(s, &mut x, 1).and_then(|()| s.copy(&mut y, &x)))?;
        graph.launch(&stream)?;
        assert_eq!((stream.download(&y)?, counter("captures")), (vec![1], 0));

        const IMPLICIT: i32 = 906;
        const INVALIDATED: i32 = 901;
        assert_eq!(
            vendor::copy_during_a_capture(stream.as_raw()),
            [IMPLICIT, INVALIDATED]
        );
        assert_eq!(counter("captures"), 1);
        Ok(())
    });
    pass(&mut child.simulated(&[]));
}

#[test]
fn a_failure_of_ours_is_not_left_as_the_threads_last_error() {
    let child = child(|| {
        let stream = stream()?;
        let last_error = || vendor::code_of("hipGetLastError");
        let (code, _) = failing(1, || vendor::code_of("hipDeviceSynchronize"));
        stream.synchronize()?;
        assert!(code != 0 && last_error() == code && last_error() == 0);

        // The second buffer fits only once the pool has given back the first.
        drop(stream.zeros::<u8>(1 << 20)?);
        set("memory_limit", counter("live_bytes") + (1 << 20));
        let _second = stream.zeros::<u8>(2 << 20)?;
        assert_eq!(last_error(), 0);
        assert_refused(stream.zeros::<u8>(2 << 20), OutOfMemory, &[]);
        assert_eq!(last_error(), 0);
        assert_refused(failing(2, || stream.synchronize()).0, Driver, &[]);
        assert_eq!(last_error(), 0);
        Ok(())
    });
    pass(&mut child.simulated(&[]));
}
