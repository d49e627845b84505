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

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn the_vendors_compile_halves() -> Outcome {
    let variants = [
        &narrow::KERNEL.variants()[0],
        mixed_product::KERNEL
            .variant("mixed_product_f16_i32_base0")
            .unwrap(),
        gthr::KERNEL.variant("gthr_bf16_i64_base1").unwrap(),
    ];
    for variant in variants {
        for target in ["gfx942", "gfx1100", "sm_90"] {
            assert!(variant.compile(target)?.starts_with(b"\x7fELF"));
        }
    }
    Ok(())
}
