use crate::support::*;
use sparse_kernels::{axpyi, dotci, dotci_into, doti, doti_into, gthr, gthrz, roti, sctr};

const DENSE: usize = 3001;
const SIZES: [usize; 4] = [0, 1, 257, 2500];

#[test]
fn gathers_and_scatters_move_the_named_elements() -> Outcome {
    fn check<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
        let s = &stream();
        for nnz in SIZES {
            let (dense, at) = (numbers::<T>(DENSE, 1), &shuffled(DENSE)[..nnz]);
            let picked: Vec<T> = at.iter().map(|&j| dense[j]).collect();
            let mut emptied = dense.clone();
            at.iter().for_each(|&j| emptied[j] = T::ZERO);
            let (mut y, x_ind) = (s.upload(&dense)?, indices::<I>(s, at, base));

            let mut x_val = s.zeros(nnz)?;
            gthr(s, &y, &mut x_val, &x_ind, base)?;
            assert_holds(s, &x_val, &picked, "gthr");

            let mut x_val = s.zeros(nnz)?;
            gthrz(s, &mut y, &mut x_val, &x_ind, base)?;
            assert_holds(s, &x_val, &picked, "gthrz");
            assert_holds(s, &y, &emptied, "gthrz");

            sctr(s, &x_val, &x_ind, &mut y, base)?;
            assert_holds(s, &y, &dense, "sctr");
        }
        Ok(())
    }
    in_each_precision!(check)
}

#[test]
fn axpyi_and_the_dots_count_a_repeated_index_each_time() -> Outcome {
    fn check<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
        let s = &stream();
        for nnz in SIZES {
            let at: Vec<usize> = (0..nnz).map(|i| noise(i, DENSE)).collect();
            let (x, mut dense) = (numbers::<T>(nnz, 1), numbers::<T>(DENSE, 2));
            let (x_val, x_ind) = (s.upload(&x)?, indices::<I>(s, &at, base));
            let mut y = s.upload(&dense)?;

            let dot =
                |of: fn(T) -> T| (0..nnz).fold(T::ZERO, |sum, i| sum + of(x[i]) * dense[at[i]]);
            assert_eq!(doti(s, &x_val, &x_ind, &y, base)?, dot(|x| x));
            assert_eq!(dotci(s, &x_val, &x_ind, &y, base)?, dot(T::conj));
            let mut result = s.scalar(T::ONE)?;
            doti_into(s, &x_val, &x_ind, &y, &mut result, base)?;
            assert_eq!(s.read(&result)?, dot(|x| x));
            dotci_into(s, &x_val, &x_ind, &y, &mut result, base)?;
            assert_eq!(s.read(&result)?, dot(T::conj));

            let alpha = number::<T>(2.0, -1.0);
            axpyi(s, alpha, &x_val, &x_ind, &mut y, base)?;
            (0..nnz).for_each(|i| dense[at[i]] += alpha * x[i]);
            assert_holds(s, &y, &dense, "axpyi");
        }
        Ok(())
    }
    in_each_precision!(check)
}

#[test]
fn roti_rotates_without_fusing() -> Outcome {
    let s = &stream();
    let (cos, sin) = (0.6f32, 0.8f32);
    let (mut x, mut dense) = (numbers::<f32>(2500, 1), numbers::<f32>(DENSE, 2));
    let at = &shuffled(DENSE)[..x.len()];
    let (mut x_val, mut y) = (s.upload(&x)?, s.upload(&dense)?);
    roti(
        s,
        &mut x_val,
        &indices::<i32>(s, at, One),
        &mut y,
        cos,
        sin,
        One,
    )?;
    for (x, &j) in x.iter_mut().zip(at) {
        (*x, dense[j]) = (cos * *x + sin * dense[j], cos * dense[j] - sin * *x);
    }
    assert_holds(s, &x_val, &x, "x");
    assert_holds(s, &y, &dense, "y");
    Ok(())
}

#[test]
fn bad_indices_and_short_arrays_are_named() -> Outcome {
    let s = &stream();
    let (mut y, mut x_val) = (s.zeros::<f32>(3)?, s.zeros::<f32>(2)?);
    let past = s.upload(&[0i32, 7])?;
    let words = "index 7 is out of range for `y` (length 3";
    assert_faults(s, gthr(s, &y, &mut x_val, &past, Zero), &["`gthr`", words]);
    assert_faults(
        s,
        gthrz(s, &mut y, &mut x_val, &past, Zero),
        &["`gthrz`", words],
    );
    assert_faults(s, sctr(s, &x_val, &past, &mut y, Zero), &["`sctr`", words]);
    assert_faults(
        s,
        axpyi(s, 1.0, &x_val, &past, &mut y, Zero),
        &["`axpyi`", words],
    );
    assert_says(doti(s, &x_val, &past, &y, Zero), &["`doti`", words]);

    assert_faults(
        s,
        gthr(s, &y, &mut x_val, &s.upload(&[0i32, -1])?, Zero),
        &["`x_ind`"],
    );
    assert_faults(
        s,
        gthr(s, &y, &mut x_val, &s.upload(&[0i32, 1, 2])?, Zero),
        &["`x_val`", "length 2"],
    );
    Ok(())
}
