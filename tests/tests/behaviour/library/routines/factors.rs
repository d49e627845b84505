use super::*;

const N: usize = 60;

/// Hermitian and diagonally dominant, with a full row and column in the middle.
fn definite<T: Scalar>() -> Triplets<T> {
    let mut half = Triplets::<T>::random((N, N), 4 * N, 3);
    half.entries
        .extend((0..N).map(|j| (N / 2, j, number(1.0, 0.5))));
    let mut a = half.times(number(1.0 / 32.0, 0.0));
    let mirrored = Vec::from_iter(a.entries.iter().map(|&(i, j, v)| (j, i, v.conj())));
    a.entries.extend(mirrored);
    a.entries.extend((0..N).map(|i| (i, i, number(5.0, 0.0))));
    a
}

/// The product of the factors is `a` at each of its entries, and `solve` inverts that product.
fn check<T: Scalar>(
    stream: &Stream,
    a: &Triplets<T>,
    product: &[T],
    solve: impl Fn(&Buffer<T>, &mut Buffer<T>) -> Outcome,
) -> Outcome {
    let at_entries =
        |dense: &[T]| Vec::from_iter(a.entries.iter().map(|&(i, j, _)| dense[i * N + j]));
    assert_near(&at_entries(product), &at_entries(&a.dense(Operation::None)));
    let wanted = numbers::<T>(N, 4);
    let mut x = stream.zeros(N)?;
    solve(&stream.upload(&dense_product(product, &wanted, 1))?, &mut x)?;
    assert_near(&stream.download(&x)?, &wanted);
    Ok(())
}

fn factorise<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
    let stream = stream();
    let half = number(0.5, 0.0);

    let a = definite::<T>();
    let mut ic = a.times(half).csr::<I>(&stream, base).ic0(&stream)?;
    ic.refresh(&stream, &a.csr(&stream, base))?;
    let l = Triplets::of(&stream, ic.factors());
    assert!(l.is_sorted_without_repeats());
    let adjoint = l.dense(Operation::ConjugateTranspose);
    let product = dense_product(&l.dense(Operation::None), &adjoint, N);
    check(&stream, &a, &product, |b, x| ic.solve(&stream, b, x))?;

    let mut a = a;
    let skew = Triplets::<T>::random((N, N), N, 5).times(number(0.125, 0.0));
    a.entries.extend(skew.entries);
    let mut ilu = a.times(half).csr::<I>(&stream, base).ilu0(&stream)?;
    ilu.refresh(&stream, &a.csr(&stream, base))?;
    let mut l = Triplets::of(&stream, ilu.factors());
    let mut u = l.clone();
    u.entries.retain(|&(i, j, _)| j >= i);
    l.entries.retain(|&(i, j, _)| j < i);
    l.entries.extend((0..N).map(|i| (i, i, T::ONE)));
    let product = dense_product(&l.dense(Operation::None), &u.dense(Operation::None), N);
    check(&stream, &a, &product, |b, x| ilu.solve(&stream, b, x))
}

#[test]
fn factors_match_the_matrix_on_its_pattern() -> Outcome {
    factorise::<f32, i32>(Zero)?;
    factorise::<Complex64, i64>(One)
}

#[test]
fn the_first_bad_pivot_is_named() -> Outcome {
    let stream = stream();
    let with_middle = |middle: &[(usize, usize, f64)]| {
        let rest = [(0, 0, 1.0), (0, 1, 2.0), (1, 0, 2.0), (2, 1, 1.0)];
        let entries = [&rest, middle, &[(2, 2, 1.0)]].concat();
        Triplets::<f32>::real(3, &entries).csr::<i32>(&stream, Zero)
    };
    for a in [with_middle(&[]), with_middle(&[(1, 1, 4.0)])] {
        assert_says(a.ilu0(&stream), &["ILU(0)", "row 1 ", "zero or missing"]);
        assert_says(a.ic0(&stream), &["IC(0)", "row 1 ", "not positive"]);
    }
    let indefinite = with_middle(&[(1, 1, 3.0)]);
    indefinite.ilu0(&stream)?;
    assert_says(indefinite.ic0(&stream), &["row 1 ", "not positive"]);

    let no_entries = Triplets::<f32>::real(2, &[]).csr::<i32>(&stream, Zero);
    assert_says(no_entries.ilu0(&stream), &["row 0 "]);
    assert_says(no_entries.ic0(&stream), &["row 0 "]);
    let no_rows = Triplets::<f32>::real(0, &[]).csr::<i32>(&stream, Zero);
    assert_eq!(no_rows.ilu0(&stream)?.rows(), 0);
    assert_eq!(no_rows.ic0(&stream)?.rows(), 0);
    Ok(())
}
