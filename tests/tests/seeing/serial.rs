//! The serial device.

use std::process::Command;

use crate::*;

#[sparse_fn]
fn weighted(value: f32, weight: f32) -> f32 {
    value * weight // IN THE HELPER
}

#[sparse_kernel]
fn weighted_sum(weight: f32, x: &[f32], sums: &mut [f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        let term = weighted(x[i], weight); // FIRST
        sum += term; // SECOND
        sums[i] = sum; // THIRD
    }
    sum
}

#[test]
fn sums_are_rounded_in_their_serial_order() -> Outcome {
    let x = Vec::from_iter((0..100_000).map(|i| 1.0 / (1 + i % 97) as f32));
    let stream = Device::serial()?.stream()?;
    let sum = weighted_sum(
        &stream,
        3.0,
        &stream.upload(&x)?,
        &mut stream.zeros(x.len())?,
    )?;
    assert_eq!(sum, x.iter().map(|v| v * 3.0).sum::<f32>());
    Ok(())
}

#[test]
fn it_has_a_name_and_shares_the_cpus_buffers() -> Outcome {
    let device: Device = "serial".parse()?;
    assert!(device.is_serial() && !Device::cpu()?.is_serial());
    assert_eq!(device.to_string(), "serial (the calling thread)");
    let cpu = Device::cpu()?.stream()?;
    let (x, mut sums) = (cpu.upload(&[1.0, 2.0])?, cpu.zeros(2)?);
    weighted_sum(&device.stream()?, 2.0, &x, &mut sums)?;
    assert_eq!(cpu.download(&sums)?, [2.0, 6.0]);
    Ok(())
}

#[sparse_kernel]
fn row_lengths<I: SparseIndex>(ptr: &[I], y: &mut [u32]) {
    for row in 0..y.len() {
        for _ in ptr[row]..ptr[row + 1] {
            y[row] += 1;
        }
    }
}

#[test]
fn falling_offsets_are_a_fault_as_on_other_devices() -> Outcome {
    let stream = Device::serial()?.stream()?;
    let ptr = stream.upload(&[0, 3, 2])?;
    row_lengths(&stream, &ptr, &mut stream.zeros(2)?, IndexBase::Zero)?;
    let error = stream.synchronize().unwrap_err().to_string();
    assert!(error.contains("fall from 3 to 2"), "{error}");
    Ok(())
}

#[sparse_kernel]
fn shadowing(x: &[i32], n: i32) -> i32 {
    let plus_n = |v: i32| v + n;
    let n = n * 10;
    let x = x[0];
    let r#type = x + 1;
    let é = plus_n(r#type);
    é + n
}

#[test]
fn a_variable_with_the_users_name_hides_no_other() -> Outcome {
    let stream = Device::serial()?.stream()?;
    assert_eq!(shadowing(&stream, &stream.upload(&[100])?, 2)?, 123);
    Ok(())
}

/// The line of this file that ends in the comment.
fn line_of(comment: &str) -> usize {
    let mut lines = include_str!("serial.rs").lines();
    1 + lines.position(|line| line.ends_with(comment)).unwrap()
}

#[test]
#[ignore = "needs gdb"]
fn gdb_stops_on_the_lines_of_a_body() {
    let lines = ["// FIRST", "// IN THE HELPER", "// SECOND", "// THIRD"].map(line_of);
    let stop = format!("break seeing/serial.rs:{}", lines[0]);
    let said = gdb(&[&stop, "run", "next", "next", "next", "next", "backtrace"]);
    for line in lines {
        assert!(said.contains(&format!("\n{line}\t")), "{line}: {said}");
    }
    let is_caller = |line: &str| line.starts_with('#') && line.contains("shares_the_cpus_buffers");
    assert!(said.lines().any(is_caller), "{said}");
}

#[test]
#[ignore = "needs gdb, and a build with full debug information"]
fn gdb_knows_the_variables_by_their_names() {
    let stop = format!("break seeing/serial.rs:{} if i == 1", line_of("// SECOND"));
    let prints = [
        "print sum",
        "print term",
        "print weight",
        "print *x.data@2",
        "info locals",
    ];
    let said = gdb(&[&[&stop, "run"][..], &prints].concat());
    for expected in ["$1 = 2", "$2 = 4", "$3 = 2", "$4 = [1, 2]", "\ni = 1\n"] {
        assert!(said.contains(expected), "{expected}: {said}");
    }
    assert!(!said.contains("internal-error"), "{said}");

    let line = line_of("// IN THE HELPER");
    let stop = format!("break seeing/serial.rs:{line}");
    let said = gdb(&[&stop, "run", "info locals"]);
    assert!(said.contains(&format!("\n{line}\t")), "{said}");
    assert!(said.contains("\n__value_"), "{said}");
}

/// What gdb says when it runs these commands on one of the tests above.
fn gdb(commands: &[&str]) -> String {
    let output = Command::new("gdb")
        .args(["--batch", "--nx"])
        .args(commands.iter().flat_map(|command| ["-ex", command]))
        .arg("--args")
        .arg(std::env::current_exe().unwrap())
        .arg("serial::it_has_a_name_and_shares_the_cpus_buffers")
        .output()
        .expect("gdb is not installed");
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}
