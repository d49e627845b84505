//! The order of work that shares memory across streams.

use rayon::prelude::*;
use sparse_core::Stream;

use crate::kernels::{add, sum, sum_into};
use crate::{Outcome, stream};

/// Enough that a GPU is still at work when the host's next call comes.
const LEN: usize = 1 << 18;

#[test]
fn a_second_stream_follows_the_first_ones_write() -> Outcome {
    let streams = [stream()?, stream()?];
    let mut x = streams[0].zeros(LEN)?;
    for stream in streams.iter().cycle().take(20) {
        add(stream, &mut x, 1)?;
    }
    assert_eq!(sum(&streams[0], &x)?, 20 * LEN as i32);
    Ok(())
}

#[test]
fn a_write_follows_the_reads_of_every_other_stream() -> Outcome {
    let writer = stream()?;
    let mut x = writer.upload(&vec![1; LEN])?;
    // More than an allocation remembers one by one.
    let read = |_| {
        let reader = stream()?;
        let mut total = reader.scalar(0)?;
        sum_into(&reader, &x, &mut total).map(|()| (reader, total))
    };
    let readers = (0..20).map(read).collect::<Result<Vec<_>, _>>()?;
    writer.clear(&mut x)?;
    assert_eq!(sum(&writer, &x)?, 0);
    for (reader, total) in readers {
        assert_eq!(reader.read(&total)?, LEN as i32);
    }
    Ok(())
}

#[test]
fn dropped_memory_is_not_reused_before_its_last_kernel() -> Outcome {
    let (reader, other) = (stream()?, stream()?);
    let read = |n| {
        let (mut x, mut total) = (reader.zeros(LEN)?, reader.scalar(0)?);
        add(&reader, &mut x, n)?;
        sum_into(&reader, &x, &mut total).map(|()| (x, total))
    };
    let (dropped, totals): (Vec<_>, Vec<_>) = (0..8).map(read).collect::<Result<_, _>>()?;
    drop(dropped);
    let _reused = (0..8).map(|_| other.zeros::<i32>(LEN)).collect::<Vec<_>>();
    other.synchronize()?;
    for (n, total) in (0..).zip(totals) {
        assert_eq!(reader.read(&total)?, n * LEN as i32);
    }
    Ok(())
}

#[test]
fn a_buffer_outlives_the_stream_that_made_it() -> Outcome {
    let make = |stream: Stream| {
        let mut x = stream.zeros(LEN)?;
        add(&stream, &mut x, 3).map(|()| x)
    };
    assert_eq!(sum(&stream()?, &make(stream()?)?)?, 3 * LEN as i32);
    Ok(())
}

#[test]
fn the_threads_of_a_users_rayon_pool_share_a_stream_and_a_graph() -> Outcome {
    let stream = stream()?;
    let mut x = stream.zeros(100_000)?;
    let graph = stream.capture(|s| add(s, &mut x, 1))?;
    (0..64).into_par_iter().try_for_each(|n| {
        graph.launch(&stream)?;
        assert_eq!(sum(&stream, &stream.upload(&[n, n])?)?, 2 * n);
        Outcome::Ok(())
    })?;
    assert_eq!(sum(&stream, &x)?, 6_400_000);
    Ok(())
}
