//! `f16` and `bf16` as stored types.

use crate::support::*;
use half::{bf16, f16};
use sparse_kernels::{gthr, sctr};

#[sparse_kernel]
fn mixed_product<H: Element, I: SparseIndex>(
    row_ptr: &[I],
    col: &[I],
    val: &[H],
    x: &[f32],
    y: &mut [H],
) {
    for row in 0..y.len() {
        let mut sum = 0.0;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k] as f32 * x[col[k]];
        }
        y[row] = sum as H;
    }
}

fn check<H: Element>(round: fn(f32) -> H) -> Outcome {
    let s = &stream();
    let a = Pattern::skewed();
    let (exact, x) = (
        numbers::<f32>(a.nnz(), 1),
        (0..a.cols).map(|j| j as f32).collect::<Vec<_>>(),
    );
    let val: Vec<H> = exact.iter().copied().map(round).collect();
    let m = a.matrix::<H, i32>(s, &val, Zero);

    let mut y = s.zeros(a.rows())?;
    mixed_product(
        s,
        m.row_ptr(),
        m.col_ind(),
        m.values(),
        &s.upload(&x)?,
        &mut y,
        Zero,
    )?;
    assert_holds(
        s,
        &y,
        &a.per_row(|row| round(row.map(|k| exact[k] * x[a.col[k]]).sum())),
        "product",
    );

    let mut order: Vec<usize> = (0..a.nnz()).collect();
    order.sort_by_key(|&k| a.col[k]);
    let by_column: Vec<H> = order.iter().map(|&k| val[k]).collect();
    assert_holds(s, m.transpose(s)?.values(), &by_column, "transpose");

    let (order, mut gathered, mut back) = (
        indices::<i32>(s, &order, Zero),
        s.zeros(a.nnz())?,
        s.zeros(a.nnz())?,
    );
    gthr(s, m.values(), &mut gathered, &order, Zero)?;
    assert_holds(s, &gathered, &by_column, "gather");
    sctr(s, &gathered, &order, &mut back, Zero)?;
    assert_holds(s, &back, &val, "scatter");
    Ok(())
}

#[test]
fn halves_are_moved_and_converted() -> Outcome {
    check(f16::from_f32)?;
    check(bf16::from_f32)
}

#[sparse_kernel]
fn narrow(wide: &[f32], half: &mut [f16], brain: &mut [bf16], back: &mut [f64], flags: &mut [u8]) {
    for i in 0..wide.len() {
        let (h, b) = (wide[i] as f16, wide[i] as bf16);
        half[i] = h;
        brain[i] = b;
        back[i] = h as f64 + b as f64;
        flags[i] = h.is_nan() as u8 | (b.is_inf() as u8) << 1 | ((h == f16::ZERO) as u8) << 2;
    }
}

#[test]
fn halves_round_as_on_the_host() -> Outcome {
    let s = &stream();
    // Every exponent, with each way to fall on or beside a tie of either type.
    let tails = [
        0, 0xfff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001, 0x1_8000, 0x7f_f000, 0x7f_ffff,
    ];
    let wide: Vec<f32> = (0..512)
        .flat_map(|top| tails.map(|tail| f32::from_bits(top << 23 | tail)))
        .collect();
    let n = wide.len();
    let (mut half, mut brain, mut back, mut flags) =
        (s.zeros(n)?, s.zeros(n)?, s.zeros(n)?, s.zeros(n)?);
    narrow(
        s,
        &s.upload(&wide)?,
        &mut half,
        &mut brain,
        &mut back,
        &mut flags,
    )?;
    let (half, brain) = (s.download(&half)?, s.download(&brain)?);
    let (back, flags) = (s.download(&back)?, s.download(&flags)?);
    let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    for (i, &x) in wide.iter().enumerate() {
        let (h, b) = (f16::from_f32(x), bf16::from_f32(x));
        assert!(
            same(half[i].into(), h.into()) && same(brain[i].into(), b.into()),
            "{x:e}"
        );
        assert!(same(back[i], h.to_f64() + b.to_f64()), "{x:e}");
        let wanted =
            h.is_nan() as u8 | (b.is_infinite() as u8) << 1 | ((h == f16::ZERO) as u8) << 2;
        assert_eq!(flags[i], wanted, "{x:e}");
    }
    Ok(())
}

#[sparse_kernel]
fn convert<From: Element, To: Element>(x: &[From], out: &mut [To]) {
    for i in 0..x.len() {
        out[i] = x[i] as To;
    }
}

fn assert_converts<From: Element, To: Element>(cases: &[(From, To)]) -> Outcome {
    let s = &stream();
    let (x, wanted): (Vec<From>, Vec<To>) = cases.iter().copied().unzip();
    let mut out = s.zeros(x.len())?;
    convert(s, &s.upload(&x)?, &mut out)?;
    assert_holds(s, &out, &wanted, std::any::type_name::<(From, To)>());
    Ok(())
}

/// For each finite value, the tie with the next and the `f64`s on either side of it, with both signs.
fn around_ties<H: Element + Into<f64>>(from_bits: fn(u16) -> H) -> Vec<(f64, H)> {
    let value = |bits: u16| -> f64 { from_bits(bits).into() };
    let mut cases = Vec::new();
    for below in (0..).take_while(|&bits| value(bits).is_finite()) {
        let above = below + 1;
        let gap = if value(above).is_finite() {
            value(above) - value(below)
        } else {
            value(below) - value(below - 1)
        };
        let tie = value(below) + gap / 2.0;
        for (x, bits) in [
            (tie.next_down(), below),
            (tie, above & !1),
            (tie.next_up(), above),
        ] {
            cases.extend([(x, from_bits(bits)), (-x, from_bits(bits | 0x8000))]);
        }
    }
    cases
}

#[test]
fn halves_round_once() -> Outcome {
    assert_converts(&around_ties(f16::from_bits))?;
    assert_converts(&around_ties(bf16::from_bits))?;
    assert_converts(&[(f64::MAX, bf16::INFINITY), (f64::MIN_POSITIVE, bf16::ZERO)])?;

    // Near 2^n a `bf16` steps by 2^(n - 7). These lie one above or below a tie.
    let exact = |whole: i128| bf16::from_f32(whole as f32);
    let beside_ties = |n: u32| {
        let (power, step) = (1i128 << n, 1i128 << (n - 7));
        [power + step / 2 + 1, power + 3 * step / 2 - 1].map(|x| (x, power + step))
    };
    assert_converts(&beside_ties(30).map(|(x, rounded)| (-x as i32, exact(-rounded))))?;
    assert_converts(&beside_ties(63).map(|(x, rounded)| (x as u64, exact(rounded))))?;
    for n in [30, 52, 53, 62] {
        assert_converts(&beside_ties(n).map(|(x, rounded)| (x as i64, exact(rounded))))?;
        assert_converts(&beside_ties(n).map(|(x, rounded)| (-x as i64, exact(-rounded))))?;
    }
    assert_converts(&[(u64::MAX, exact(1 << 64)), (0, bf16::ZERO)])
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn the_vendors_compile_halves() -> Outcome {
    let variants = [
        &narrow::KERNEL.variants()[0],
        mixed_product::KERNEL
            .variant("mixed_product_f16_i32_base0")
            .unwrap(),
        convert::KERNEL.variant("convert_i64_f16").unwrap(),
        gthr::KERNEL.variant("gthr_bf16_i64_base1").unwrap(),
    ];
    for variant in variants {
        for target in ["gfx942", "gfx1100", "sm_90"] {
            assert!(variant.compile(target)?.starts_with(b"\x7fELF"));
        }
    }
    Ok(())
}
