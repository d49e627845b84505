//! Threads that share streams, buffers and graphs, and drop them with work in flight.

use std::mem;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, RwLock};
use std::thread;

use fastrand::Rng;
use sparse_core::{Array, Buffer, DeviceScalar, Error, Graph, Stream};

use crate::kernels::{add, sum, sum_into};
use crate::{Outcome, stream};

const THREADS: u64 = 4;
const STEPS: usize = 400;
/// Past the size that is copied through pinned memory.
const LEN: usize = 5000;

fn on_every_thread(job: impl Fn(Rng) -> Outcome + Sync) -> Outcome {
    let job = &job;
    thread::scope(|scope| {
        let start = |seed| scope.spawn(move || job(Rng::with_seed(seed)));
        let threads: Vec<_> = (0..THREADS).map(start).collect();
        threads.into_iter().try_for_each(|t| t.join().unwrap())
    })
}

/// A few streams, of which any thread may use or replace any.
struct Streams([Mutex<Stream>; 3]);

impl Streams {
    fn new() -> Result<Streams, Error> {
        Ok(Streams([stream()?, stream()?, stream()?].map(Mutex::new)))
    }

    fn any(&self, random: &mut Rng) -> Result<Stream, Error> {
        let mut slot = self.0[random.usize(..3)].lock().unwrap();
        Ok(match random.u8(..16) {
            0 => mem::replace(&mut slot, stream()?),
            _ => slot.clone(),
        })
    }
}

/// A buffer, what each of its elements holds once the queued work has run, and a graph that adds 1.
struct Tracked {
    buffer: Buffer<i32>,
    value: i32,
    step: Graph,
}

impl Tracked {
    fn new(stream: &Stream, mut buffer: Buffer<i32>, value: i32) -> Result<Tracked, Error> {
        Ok(Tracked {
            step: stream.capture(|s| add(s, &mut buffer, 1))?,
            buffer,
            value,
        })
    }

    fn change(&mut self, stream: &Stream, random: &mut Rng) -> Outcome {
        let by = random.i32(2..100);
        match random.u8(..12) {
            0..4 => add(stream, &mut self.buffer, by).map(|()| self.value += by),
            4..8 => self.step.launch(stream).map(|()| self.value += 1),
            8 => stream.clear(&mut self.buffer).map(|()| self.value = 0),
            9 => stream
                .write(&mut self.buffer, &[by; LEN])
                .map(|()| self.value = by),
            _ => {
                let mut copy = stream.zeros(LEN)?;
                stream.copy(&mut copy, &self.buffer)?;
                Tracked::new(stream, copy, self.value).map(|moved| *self = moved)
            }
        }
    }
}

#[test]
fn work_takes_effect_in_the_order_of_the_calls_whatever_the_stream() -> Outcome {
    let (streams, first) = (Streams::new()?, stream()?);
    let track = || Tracked::new(&first, first.zeros(LEN)?, 0).map(RwLock::new);
    let shared = [track()?, track()?, track()?];
    on_every_thread(|mut random| {
        // Read only at the end, since a wait would hide a missing order.
        let mut totals: Vec<(DeviceScalar<i32>, i32)> = Vec::new();
        for _ in 0..STEPS {
            let (stream, tracked) = (streams.any(&mut random)?, &shared[random.usize(..3)]);
            match random.u8(..100) {
                0 => stream.device().trim()?,
                1..60 => tracked.write().unwrap().change(&stream, &mut random)?,
                _ => {
                    let (tracked, mut total) = (tracked.read().unwrap(), stream.scalar(-1)?);
                    sum_into(&stream, &tracked.buffer, &mut total)?;
                    totals.push((total, tracked.value * LEN as i32));
                }
            }
        }
        for (total, expected) in totals {
            assert_eq!(first.read(&total)?, expected);
        }
        Ok(())
    })?;
    for tracked in shared.map(|tracked| tracked.into_inner().unwrap()) {
        assert!(first.download(&tracked.buffer)? == [tracked.value; LEN]);
    }
    Ok(())
}

/// A graph borrows nothing, so here no lock of the program's keeps the threads apart.
#[test]
fn a_graphs_launches_are_never_seen_half_done() -> Outcome {
    let (streams, first) = (Streams::new()?, stream()?);
    let (mut x, launches) = (first.zeros(LEN)?, AtomicI32::new(0));
    let graph = first.capture(|s| add(s, &mut x, 3).and_then(|()| add(s, &mut x, 4)))?;
    on_every_thread(|mut random| {
        for _ in 0..STEPS / 4 {
            graph.launch(&streams.any(&mut random)?)?;
            let at_least = launches.fetch_add(1, Ordering::SeqCst) + 1;
            if random.u8(..8) == 0 {
                let seen = streams.any(&mut random)?.download(&x)?;
                assert!(seen == [seen[0]; LEN] && seen[0] % 7 == 0 && seen[0] >= 7 * at_least);
            }
        }
        Ok(())
    })?;
    drop((graph, streams));
    assert_eq!(sum(&first, &x)?, 7 * launches.into_inner() * LEN as i32);
    Ok(())
}

/// CI runs this to see that the sanitizer does report a race between two kernels.
#[test]
#[ignore = "a data race on purpose, for ThreadSanitizer"]
fn a_planted_race() -> Outcome {
    let first = stream()?;
    let x = first.zeros::<i32>(LEN)?;
    on_every_thread(|_| {
        // SAFETY: none, as several buffers then write the same elements.
        let mut alias = unsafe { Buffer::from_raw_parts(x.device(), x.as_ptr().cast_mut(), LEN)? };
        let stream = stream()?;
        (0..STEPS).try_for_each(|_| add(&stream, &mut alias, 1))
    })
}
