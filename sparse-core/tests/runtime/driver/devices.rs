//! Several devices, and the limits of one's memory.

use sparse_core::Device;
use sparse_core::ErrorKind::{InvalidArgument, OutOfMemory};

use super::child::{child, pass};
use super::sim::counter;
use crate::kernels::{add, gather, sum};
use crate::{assert_refused, stream};

#[test]
fn memory_of_another_device_is_refused() {
    let child = child(|| {
        let stream = Device::hip(0)?.stream()?;
        let mut ours = stream.upload(&[0])?;
        for other in [Device::hip(1)?, Device::cpu()?] {
            let (name, other) = (other.to_string(), other.stream()?);
            let (mut theirs, mut scalar) = (other.upload(&[0])?, other.scalar(1)?);
            let graph = other.capture(|other| add(other, &mut theirs, 1))?;
            let refused = |result| assert_refused(result, InvalidArgument, &["another", &name]);
            let gathered = gather(&stream, &stream.upload(&[7])?, &theirs, &mut ours);
            assert_refused(gathered, InvalidArgument, &["`gather`", "`picks`", &name]);
            refused(sum(&stream, &theirs).map(drop));
            refused(stream.download(&theirs).map(drop));
            refused(stream.write(&mut theirs, &[1]));
            refused(stream.copy(&mut ours, &theirs));
            refused(stream.clear(&mut theirs));
            refused(stream.set(&mut scalar, 2));
            refused(stream.read(&scalar).map(drop));
            refused(stream.capture(|s| add(s, &mut theirs, 1)).map(drop));
            refused(graph.launch(&stream));
            refused(stream.capture(|s| graph.launch(s)).map(drop));
            assert_refused(add(&other, &mut ours, 1), InvalidArgument, &["hip:0"]);
            assert_eq!(other.download(&theirs)?, [0]);
        }
        assert_eq!(stream.download(&ours)?, [0]);
        Ok(())
    });
    pass(&mut child.simulated(&["SIM_DEVICES=2"]));
}

const MIB: usize = 1 << 20;
/// More than the status block of a stream takes.
const STATUS_BYTES: usize = 24 << 10;

#[test]
fn memory_kept_for_reuse_gives_way_to_an_allocation_and_to_trim() {
    let child = child(|| {
        let stream = stream()?;
        drop(stream.zeros::<u8>(7 * MIB)?);
        let large = stream.zeros::<u8>(60 * MIB)?;
        assert_refused(stream.zeros::<u8>(7 * MIB), OutOfMemory, &["hip:0"]);
        drop((large, stream.zeros::<u8>(MIB)?));
        stream.device().trim()?;
        assert!(counter("live_bytes") as usize <= STATUS_BYTES);
        Ok(())
    });
    pass(&mut child.simulated(&[&format!("SIM_MEMORY_LIMIT={}", 64 * MIB)]));
}

#[test]
fn a_program_that_never_waits_leaves_most_of_the_device_to_others() {
    let child = child(|| {
        let stream = stream()?;
        // No two are close enough in size to share a block.
        for bytes in std::iter::successors(Some(4096), |bytes| Some(bytes * 6 / 5)).take(38) {
            drop(stream.zeros::<u8>(bytes)?);
            assert!(counter("live_bytes") as usize <= 8 * MIB + bytes + STATUS_BYTES);
        }
        Ok(())
    });
    pass(&mut child.simulated(&[&format!("SIM_MEMORY_LIMIT={}", 64 * MIB)]));
}
