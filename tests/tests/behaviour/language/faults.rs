//! What would panic in Rust, and what the stream does afterwards.

use crate::support::*;

const LOOKUP_LINE: u32 = line!() + 4;
#[sparse_kernel]
fn lookup<I: SparseIndex>(table: &[u32], keys: &[I], out: &mut [u32]) {
    for i in 0..keys.len() {
        out[i] = table[keys[i]];
    }
}

#[test]
fn the_message_names_kernel_array_index_length_and_line() -> Outcome {
    let s = &stream();
    let launch = lookup(s, &s.zeros(3)?, &s.upload(&[1, 7])?, &mut s.zeros(2)?, One);
    let error = launch.and_then(|()| s.synchronize()).unwrap_err();
    let place = format!("{}:{LOOKUP_LINE}", file!());
    let wanted = format!(
        "kernel `lookup`: index 7 is out of range for `table` (length 3, base one), at {place}"
    );
    assert_eq!(
        (error.kind(), error.to_string()),
        (ErrorKind::Fault, wanted)
    );
    Ok(())
}

#[test]
fn a_subscript_at_either_end_of_its_type_names_the_right_array() -> Outcome {
    let s = &stream();
    let (table, mut out) = (s.zeros(3)?, s.zeros(1)?);
    for (key, base, array) in [
        (i64::MIN, One, "`keys`"),
        (i64::MIN, Zero, "`keys`"),
        (-1, Zero, "`keys`"),
        (0, One, "`keys`"),
        (3, Zero, "`table`"),
        (i64::MAX, Zero, "`table`"),
        (i64::MAX, One, "`table`"),
    ] {
        let launch = lookup(s, &table, &s.upload(&[key])?, &mut out, base);
        assert_faults(s, launch, &[&key.to_string(), array]);
    }
    Ok(())
}

#[test]
fn later_kernels_are_skipped_until_a_wait_reports_the_first_fault() -> Outcome {
    let s = &stream();
    let (table, mut out) = (s.upload(&[8, 9])?, s.zeros(1)?);
    let [first, second, good] = [5, 6, 2].map(|key| s.upload(&[key]).unwrap());
    lookup(s, &table, &first, &mut out, One)?;
    lookup(s, &table, &second, &mut out, One)?;
    stream().synchronize()?;
    assert_says(s.download(&out), &["index 5"]);
    lookup(s, &table, &good, &mut out, One)?;
    assert_holds(s, &out, &[9], "afterwards");
    Ok(())
}

#[sparse_kernel]
fn divide(a: &[i32], b: &[i32], out: &mut [i32]) {
    for i in 0..out.len() {
        assert!(a[i] != 13);
        out[i] = if b[i] == 7 { 7 % a[i] } else { a[i] / b[i] };
    }
}

#[test]
fn integer_division_and_assertions_fault() -> Outcome {
    let s = &stream();
    let mut out = s.zeros(1)?;
    let mut run = |a, b| divide(s, &s.upload(&[a])?, &s.upload(&[b])?, &mut out);
    assert_faults(s, run(1, 0), &["`divide`", "zero"]);
    assert_faults(s, run(0, 7), &["`divide`", "zero"]);
    assert_faults(s, run(i32::MIN, -1), &["`divide`", "overflow"]);
    assert_faults(s, run(13, 1), &["`divide`", "assert"]);
    run(-7, 2)?;
    assert_holds(s, &out, &[-3], "afterwards");
    Ok(())
}

#[sparse_kernel]
fn find_roots<I: SparseIndex>(parent: &[I], root: &mut [I]) {
    for i in 0..root.len() {
        let mut node = i;
        while parent[node] != node {
            node = parent[node];
        }
        root[i] = node;
    }
}

#[test]
fn a_fault_stops_iterations_that_would_never_end() -> Outcome {
    let s = &stream();
    let cycle_beside_a_stray = s.upload(&[99, 2, 1])?;
    assert_faults(
        s,
        find_roots(s, &cycle_beside_a_stray, &mut s.zeros(3)?, Zero),
        &["index 99", "`parent`"],
    );
    Ok(())
}

#[test]
fn requests_that_cannot_be_met_are_errors() -> Outcome {
    let s = &stream();
    assert_eq!(
        s.zeros::<f64>(1 << 50).unwrap_err().kind(),
        ErrorKind::OutOfMemory
    );
    assert!(s.zeros::<f64>(usize::MAX).is_err());
    let mut x = s.zeros::<u8>(3)?;
    assert!(x.slice(2..4).is_err());
    assert!(s.write(&mut x, &[1, 2]).is_err());
    assert!(lookup::KERNEL.variant("lookup_i32_base2").is_none());
    assert_says(
        lookup::KERNEL
            .variant("lookup_i32_base1")
            .unwrap()
            .compile("z80"),
        &["z80"],
    );
    assert_holds(s, &x, &[0; 3], "afterwards");
    Ok(())
}

#[test]
#[ignore = "needs a GPU beside the CPU"]
fn a_buffer_of_another_device_is_refused() -> Outcome {
    let s = &stream();
    let table = Device::cpu()?.stream()?.zeros(3)?;
    assert_says(
        lookup(s, &table, &s.upload(&[1])?, &mut s.zeros(1)?, One),
        &["`table`", "device"],
    );
    Ok(())
}
