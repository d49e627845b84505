//! The types of `hip-runtime-sys`, whose functions this build is linked to.

use std::ptr::null_mut;

use hip_runtime_sys::hipError_t::hipSuccess;
use hip_runtime_sys::{
    hipFree, hipMalloc, hipMemcpyDtoHAsync, hipStreamCreate, hipStreamDestroy, hipStreamSynchronize,
};
use sparse_core::ErrorKind::InvalidArgument;
use sparse_core::{Buffer, Device, Stream};

use crate::kernels::add;
use crate::{Outcome, assert_refused};

#[test]
fn its_memory_and_streams_are_used_in_place() -> Outcome {
    let device = Device::hip(0)?;
    let (mut raw, mut pointer, mut values) = (null_mut(), null_mut(), [0; 3]);
    // SAFETY: the stream and the memory are released only after the work on them.
    unsafe {
        assert_eq!(hipStreamCreate(&mut raw), hipSuccess);
        assert_eq!(hipMalloc(&mut pointer, 12), hipSuccess);
        let stream = Stream::from_hip(&device, raw)?;
        let mut x = Buffer::from_hip(&device, pointer, 3)?;
        assert_eq!((stream.as_hip()?, x.as_hip()?), (raw, pointer));
        stream.write(&mut x, &[1, 2, 3])?;
        add(&stream, &mut x, 10)?;
        let copied = hipMemcpyDtoHAsync(values.as_mut_ptr().cast(), pointer, 12, raw);
        let rest = [
            hipStreamSynchronize(raw),
            hipFree(pointer),
            hipStreamDestroy(raw),
        ];
        assert_eq!((copied, rest), (hipSuccess, [hipSuccess; 3]));
    }
    assert_eq!(values, [11, 12, 13]);
    Ok(())
}

#[test]
fn another_kind_of_device_is_refused() -> Outcome {
    let (cpu, words) = (Device::cpu()?, ["not a HIP device"]);
    let stream = cpu.stream()?;
    assert_refused(stream.as_hip(), InvalidArgument, &words);
    assert_refused(stream.zeros::<f32>(1)?.as_hip(), InvalidArgument, &words);
    // SAFETY: the null stream is always there.
    assert_refused(
        unsafe { Stream::from_hip(&cpu, null_mut()) },
        InvalidArgument,
        &words,
    );
    Ok(())
}
