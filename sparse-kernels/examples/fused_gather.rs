//! Two gathers and their arithmetic in one kernel, with nothing stored in between.

use sparse_kernels::Error;
use sparse_kernels::prelude::*;

#[sparse_kernel]
fn fused_gather<T: Scalar, I: SparseIndex>(u: &[T], v: &[T], ind: &[I], out: &mut [T]) {
    for i in 0..ind.len() {
        let (x, y) = (u[ind[i]], v[ind[i]]);
        out[i] = x * y * 2.0 / 3.0;
    }
}

fn main() -> Result<(), Error> {
    let stream = Device::best()?.stream()?;
    let u = stream.upload(&[4.0f32, 3.0, 2.0, 1.0])?;
    let v = stream.upload(&[-1.0f32, 1.0, 1.0, -1.0])?;
    let ind = stream.upload(&[3i32, 0, 1])?;
    let mut out = stream.zeros::<f32>(ind.len())?;
    fused_gather(&stream, &u, &v, &ind, &mut out, IndexBase::Zero)?;

    let out = stream.download(&out)?;
    assert_eq!(out, [-2.0 / 3.0, -8.0 / 3.0, 2.0]);
    // Six significant digits, as C's `%g` prints them.
    let rounded = out.iter().flat_map(|x| format!("{x:.5e}").parse::<f64>());
    let shown: Vec<String> = rounded.map(|x| x.to_string()).collect();
    println!("[{}]", shown.join(", "));
    Ok(())
}
