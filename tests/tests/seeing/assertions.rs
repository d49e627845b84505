//! The error of a failed assertion has its message.

use crate::*;

#[sparse_fn]
fn halved(v: i32) -> i32 {
    assert!(v % 2 == 0, "{v} is odd");
    v / 2
}

#[sparse_kernel]
fn checked(which: u32, x: &[i32], y: &mut [f32]) {
    for i in 0..x.len() {
        let v = x[i];
        match which {
            0 => assert!(v < 100, "row {i} has {:6.2} {{", v as f32),
            1 => assert_eq!(v / 100, 0),
            2 => assert_ne!((i, v), (1500, 101), "pair {}", i + 1),
            3 => assert!(v < 100, "after {}", x[i - 1500]),
            4 => assert_eq!(&x[i..i + 1], &x[..1]),
            5 if v > 100 => panic!("{v:#x}"),
            6 if v > 100 => unreachable!("{:?}", Some(i)),
            7 => debug_assert!(v < 100, "debug {v}"),
            8 => debug_assert_eq!(v, 2),
            9 => y[i] = halved(v) as f32,
            10 => assert!(v < 100, "{{fixed}}"),
            _ => {}
        }
    }
}

/// All twos, but for 101 at 1500.
fn with_outlier() -> Vec<i32> {
    let mut x = vec![2; 40_000];
    x[1500] = 101;
    x
}

#[test]
fn each_macro_shows_its_values() -> Outcome {
    let messages = [
        "row 1500 has 101.00 {",
        "v / 100 == 0 (left: 1, right: 0)",
        "pair 1501 (left: (1500, 101), right: (1500, 101))",
        "after 2",
        "&x[i..i + 1] == &x[..1] (left: [101], right: [2])",
        "0x65",
        "Some(1500)",
        "debug 101",
        "v == 2 (left: 101, right: 2)",
        "101 is odd",
        "{fixed}",
    ];
    for stream in [stream(), Device::serial()?.stream()?] {
        let x = stream.upload(&with_outlier())?;
        let mut y = stream.zeros(x.len())?;
        for (which, message) in (0..).zip(messages) {
            checked(&stream, which, &x, &mut y)?;
            let outcome = stream.synchronize();
            if matches!(which, 7 | 8) && !cfg!(debug_assertions) {
                outcome?;
                continue;
            }
            let error = outcome.unwrap_err().to_string();
            let expected = format!(
                "kernel `checked`: assertion failed: {message}, at {}:",
                file!()
            );
            assert!(error.starts_with(&expected), "{error}");
        }
    }
    Ok(())
}

#[sparse_kernel]
fn all_fail(x: &[i32]) {
    for i in 0..x.len() {
        assert_eq!(i, i + x.len(), "{i}");
    }
}

#[test]
fn the_values_are_all_of_one_iteration() -> Outcome {
    let stream = stream();
    all_fail(&stream, &stream.zeros(100_000)?)?;
    let error = stream.synchronize().unwrap_err().to_string();
    let (_, message) = error.split_once("failed: ").unwrap();
    let i: usize = message.split(' ').next().unwrap().parse().unwrap();
    let expected = format!("{i} (left: {i}, right: {})", i + 100_000);
    assert!(message.starts_with(&expected), "{error}");
    Ok(())
}

#[sparse_kernel]
fn find_outlier(x: &[i32], stop: usize) -> usize {
    let mut total = 0;
    for i in 0..x.len() {
        assert!(i < stop, "{i} is too far");
        if x[i] > 100 {
            break;
        }
        total += 1;
    }
    total
}

#[sparse_kernel]
fn offsets_of(x: &[i32], ends: &mut [i32]) {
    let mut total = 0;
    for i in 0..x.len() {
        assert!(x[i] < 100, "after a total of {total}");
        total += x[i];
        ends[i] = total;
    }
}

#[test]
fn extra_passes_change_no_message() -> Outcome {
    let stream = stream();
    let x = stream.upload(&with_outlier())?;
    assert_eq!(find_outlier(&stream, &x, 2000)?, 1500);
    let error = find_outlier(&stream, &x, 1000).unwrap_err().to_string();
    assert!(error.contains("failed: 1000 is too far"), "{error}");

    offsets_of(&stream, &x, &mut stream.zeros(x.len())?)?;
    let error = stream.synchronize().unwrap_err().to_string();
    assert!(error.contains("after a total of 3000"), "{error}");
    Ok(())
}

#[sparse_fn(associative)]
fn bounded_sum(a: i32, b: i32) -> i32 {
    assert!(a + b < 100, "{a} and {b} are too much");
    a + b
}

#[sparse_kernel]
fn add_two(a: i32, b: i32) -> i32 {
    bounded_sum(a, b)
}

#[test]
fn an_associative_helper_has_its_message() {
    let error = add_two(&stream(), 60, 70).unwrap_err().to_string();
    assert!(error.contains("60 and 70 are too much"), "{error}");
}

#[test]
#[should_panic(expected = "assertion failed: 7 is odd")]
fn a_helper_panics_with_its_message_on_the_host() {
    halved(7);
}

#[sparse_kernel]
fn doubled(x: &[i32], y: &mut [i32]) {
    for i in 0..x.len() {
        debug_assert!(x[i] < 1000, "{i}");
        y[i] = 2 * x[i];
    }
}

#[test]
fn only_a_debug_build_has_code_for_a_debug_assertion() {
    let has_check = doubled::KERNEL.hip().contains("check_showing");
    assert_eq!(has_check, cfg!(debug_assertions));
}
