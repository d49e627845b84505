//! Parallel loops under `if`, `while`, `loop` and `#[serial] for`, and ranges that only the device knows.

// with: 2.0, small(8 * n)
#[sparse_kernel]
fn branch(beta: f64, y: &mut [f64]) {
    if beta == 0.0 {
        for i in 0..y.len() {
            y[i] = 0.0;
        }
    } else {
        for i in 0..y.len() {
            y[i] *= beta;
        }
    }
}

// with: 0, small(8 * n)
#[sparse_kernel]
fn early_return(done: &i32, y: &mut [f64]) {
    if *done != 0 {
        return;
    }
    for i in 0..y.len() {
        y[i] += 1.0;
    }
}

// with: 7 * n, small(8 * n)
#[sparse_kernel]
fn range_on_device(count: &usize, y: &mut [f64]) {
    for i in 0..*count {
        y[i] += 1.0;
    }
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn filter_then_use(x: &[f64], y: &mut [f64]) -> f64 {
    let mut n = 0;
    for i in 0..x.len() {
        if x[i] > 0.0 {
            y[n] = x[i];
            n += 1;
        }
    }
    let mut sum = 0.0;
    for i in 0..n {
        sum += y[i] * y[i];
    }
    sum
}

// with: g.ptr(), g.col(), g.val(), g.diag(), small(g.n), zeros(g.n), zeros(g.n)
#[sparse_kernel]
fn jacobi_until<I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    val: &[f64],
    diag: &[I],
    rhs: &[f64],
    x: &mut [f64],
    r: &mut [f64],
) -> u32 {
    let (mut steps, mut worst) = (0, 1.0);
    while worst > 1e-3 {
        worst = 0.0;
        for i in 0..x.len() {
            let mut s = rhs[i];
            for k in ptr[i]..ptr[i + 1] {
                s -= val[k] * x[col[k]];
            }
            r[i] = s;
            worst = s.abs().max(worst);
        }
        for i in 0..x.len() {
            x[i] += r[i] / val[diag[i]];
        }
        steps += 1;
    }
    steps
}

// with: b.ptr(), b.col(), cast((0..n).collect()), zeros(n)
#[sparse_kernel]
fn least_reachable<I: SparseIndex>(ptr: &[I], col: &[I], label: &mut [u32], next: &mut [u32]) {
    loop {
        let mut changed = false;
        for i in 0..label.len() {
            let mut least = label[i];
            for k in ptr[i]..ptr[i + 1] {
                least = least.min(label[col[k]]);
            }
            next[i] = least;
            if least != label[i] {
                changed = true;
            }
        }
        if !changed {
            break;
        }
        for i in 0..label.len() {
            label[i] = next[i];
        }
    }
}

// with: 6, small::<f64>(6 * n).iter().map(|v| v / n as f64).collect(), small(n), zeros(6)
#[sparse_kernel]
fn gram_schmidt(m: usize, v: &[f64], w: &mut [f64], h: &mut [f64]) {
    let n = w.len();
    #[serial]
    for j in 0..m {
        let mut dot = 0.0;
        for i in 0..n {
            dot += v[j * n + i] * w[i];
        }
        h[j] = dot;
        for i in 0..n {
            w[i] -= dot * v[j * n + i];
        }
    }
}

// with: small(30), small(29), small(8 * n)
#[sparse_kernel]
fn small_serial_loop(h: &mut [f64], c: &[f64], y: &mut [f64]) {
    #[serial]
    for i in 0..c.len() {
        h[i + 1] = 0.25 * (h[i + 1] - c[i] * h[i]);
    }
    let last = h[c.len()];
    for i in 0..y.len() {
        y[i] += last;
    }
}

// with: vec![0, n / 7, n / 2, n / 2, 8 * n], small(8 * n)
#[sparse_kernel]
fn group_by_group<I: SparseIndex>(starts: &[I], y: &mut [f64]) {
    let mut carry = 1.0;
    #[serial]
    for group in 0..starts.len() - 1 {
        let mut top = 0.0;
        for i in starts[group]..starts[group + 1] {
            y[i] += carry;
            top = y[i].max(top);
        }
        carry = top;
    }
}

// with: small(8 * n), zeros(8 * n)
#[sparse_kernel]
fn backwards_and_by_steps(x: &[f64], y: &mut [f64]) {
    for i in (0..y.len()).rev() {
        y[i] = x[i];
    }
    for i in (1..y.len()).step_by(3) {
        y[i] *= 2.0;
    }
}

// with: true, keys(8 * n, n), zeros(n)
#[sparse_kernel]
fn scatter_under_if<I: SparseIndex>(on: bool, key: &[I], last: &mut [u32]) {
    if on {
        for k in 0..key.len() {
            last[key[k]] = k as u32;
        }
    }
}
