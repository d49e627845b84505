//! When a kernel's text comes out, and how much of it.

use crate::child::printed;
use crate::*;

#[sparse_kernel]
fn count_to(n: usize) {
    for i in 0..n {
        println!("{i}");
    }
}

#[sparse_kernel]
fn say(word: u32) {
    println!("kernel {word}");
}

#[test]
fn output_is_bounded_and_says_so() {
    let output = printed("flood", &[], || {
        let stream = stream();
        count_to(&stream, 200_000)?;
        stream.synchronize()?;
        say(&stream, 1)?;
        stream.synchronize()
    });
    let mut lines = output.lines();
    assert_eq!(lines.pop(), Some("kernel 1"));
    lines.dedup();
    assert_eq!(lines.len(), 1 << 16);
    assert_eq!(output.stderr.matches("was cut").count(), 1);
}

#[test]
fn output_that_just_fits_is_not_cut() {
    let output = printed("full", &[], || count_to(&stream(), 1 << 16));
    assert_eq!(output.lines().len(), 1 << 16);
    assert_eq!(output.stderr, "");
}

#[test]
fn text_comes_by_the_next_wait_or_when_the_stream_is_dropped() {
    let output = printed("waits", &[], || {
        let stream = stream();
        say(&stream, 1)?;
        say(&stream, 2)?;
        stream.download(&stream.zeros::<f32>(1)?)?;
        println!("host");
        say(&stream, 3)?;
        drop(stream);
        println!("dropped");
        Ok(())
    });
    assert_eq!(
        output.stdout,
        "kernel 1\nkernel 2\nhost\nkernel 3\ndropped\n"
    );
}

#[test]
fn a_graph_prints_at_each_launch() {
    let output = printed("graph", &[], || {
        let graph = stream().capture(|stream| say(stream, 7))?;
        println!("recorded");
        let other = stream();
        graph.launch(&other)?;
        graph.launch(&other)?;
        other.synchronize()
    });
    assert_eq!(output.stdout, "recorded\nkernel 7\nkernel 7\n");
}

#[test]
fn threads_that_share_a_stream_lose_nothing() {
    let output = printed("threads", &[], || {
        let stream = &stream();
        std::thread::scope(|scope| {
            for thread in 0..4 {
                scope.spawn(move || {
                    for word in 0..50 {
                        say(stream, 50 * thread + word).unwrap();
                        stream.synchronize().unwrap();
                    }
                });
            }
        });
        Ok(())
    });
    let mut expected = Vec::from_iter((0..200).map(|word| format!("kernel {word}")));
    expected.sort();
    assert_eq!(output.lines(), expected);
}
