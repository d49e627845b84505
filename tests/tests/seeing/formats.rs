//! A kernel formats its values as Rust does.

use num_complex::{Complex32, Complex64};

use crate::child::{assert_prints_as_plain_rust, printed};
use crate::*;

const LIMITS: [u8; 2] = [3, 200];

#[sparse_type]
#[derive(Clone, Copy, Debug)]
pub struct Particle {
    at: [f32; 2],
    hits: u16,
}

#[sparse_type]
#[derive(Clone, Copy, Debug)]
pub struct Meters(f64);

#[sparse_fn]
fn announced(v: i32) -> i32 {
    println!("a helper got {v:+}");
    v * 2
}

with_plain! {
    pub fn numbers(x: &[f64], n: &[i32]) {
        for i in 0..x.len() {
            let (v, width) = (x[i], i + 4);
            println!("{i}: {v} {v:?} {v:.3} {v:>12.1e} {v:E} {v:+08.2} {:*^9} {}", v as f32, v > 0.0);
            println!("{0:x} {0:#X} {1:#010b} {2:o} {0:e} {3:x?}", n[i], n[i] as i8, n[i] as u64, n[i] as i16);
            println!("{v:width$.digits$} {:.*} {v:0$} {{}} {name}{}", i, v, 'c', digits = i, name = "text");
            println!("{}", announced(n[i]));
        }
        print!("no newline, ");
        eprint!("on ");
        eprintln!("standard error {}", x.len());
        println!("\"quoted\" \\ é");
        println!();
    }

    pub fn compounds(particles: &[Particle], n: &[i32]) {
        for (i, p) in particles.iter().enumerate() {
            println!("{p:?} {:.1?} {:?}", p.at, Meters(p.at[0] as f64));
            println!("{:?} {:?} {:?}", (i, (true,), [p.hits; 2]), n.get(i), n.binary_search(&2));
            println!("{:?} {:?} {:?} {LIMITS:?}", i.cmp(&1), i..n.len(), 0..=i);
            println!("{:3?} {:?}", &n[i..], &particles[..i]);
            println!("{p:#?}");
        }
    }

    pub fn generic<T: Scalar>(x: &[T]) {
        for v in x {
            println!("{v:.2?}");
        }
    }

    pub fn complex(z: Complex32) {
        println!("{z} {z:.2e}");
    }
}

#[test]
fn numbers_take_rusts_own_specs() {
    let x = [0.1, -2.5e10, f64::NAN, f64::NEG_INFINITY, -0.0];
    let n = [0, -1, 300, i32::MIN / 2, 77];
    let kernels = || {
        let stream = stream();
        numbers(&stream, &stream.upload(&x)?, &stream.upload(&n)?)?;
        stream.synchronize()
    };
    assert_prints_as_plain_rust(kernels, || plain::numbers(&x, &n));
}

#[test]
fn structs_options_and_slices_look_as_they_do_in_rust() {
    let particle = |hits| Particle {
        at: [0.25, f32::from(hits)],
        hits,
    };
    let (particles, n) = ([1, 2, 3].map(particle), [1, 3]);
    let kernels = || {
        let stream = stream();
        compounds(&stream, &stream.upload(&particles)?, &stream.upload(&n)?)?;
        stream.synchronize()
    };
    assert_prints_as_plain_rust(kernels, || plain::compounds(&particles, &n));
}

#[test]
fn each_variant_shows_its_own_type() {
    let (narrow, wide) = (Complex32::new(0.1, -2.0), Complex64::new(1.0 / 3.0, 7.0));
    let kernels = || {
        let stream = stream();
        generic(&stream, &stream.upload(&[0.126f32])?)?;
        generic(&stream, &stream.upload(&[wide])?)?;
        complex(&stream, narrow)?;
        stream.synchronize()
    };
    assert_prints_as_plain_rust(kernels, || {
        plain::generic(&[0.126f32]);
        plain::generic(&[wide]);
        plain::complex(narrow);
    });
}

const DBG_LINE: u32 = line!() + 3;
#[sparse_kernel]
fn traced(x: &[i32]) -> i32 {
    let (first, second) = dbg!(x[0] + 1, dbg!(x[1]) * 2);
    println!("{x:?}");
    first + second
}

#[test]
fn dbg_gives_its_value_and_a_long_slice_is_shortened() {
    let x = Vec::from_iter(0..40);
    let output = printed("traced", &[], || {
        let stream = stream();
        assert_eq!(traced(&stream, &stream.upload(&x)?)?, 3);
        Ok(())
    });
    let place = format!("{}:{DBG_LINE}", file!());
    let expected = format!(
        "[{place}:27] x[0] + 1 = 1\n[{place}:42] x[1] = 1\n[{place}:27] dbg!(x[1]) * 2 = 2\n"
    );
    assert_eq!(output.stderr, expected);
    let first = format!("{:?}", &x[..32]);
    assert_eq!(output.stdout, first.replace(']', ", .. 8 more]\n"));
}

#[test]
fn the_text_stays_out_of_the_hip() {
    assert!(numbers::KERNEL.hip().contains("sk::print("));
    assert!(!numbers::KERNEL.hip().contains("newline"));
}
