use super::*;

#[track_caller]
fn assert_is<T: Scalar, I: SparseIndex>(stream: &Stream, got: &CsrMatrix<T, I>, wanted: &[T]) {
    let got = Triplets::of(stream, got);
    assert!(got.is_sorted_without_repeats());
    assert_eq!(got.dense(Operation::None), wanted);
}

fn sum_and_multiply<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
    let stream = stream();
    let csr = |triplets: &Triplets<T>| triplets.csr::<I>(&stream, base);
    let dense = |triplets: &Triplets<T>| triplets.dense(Operation::None);
    let (alpha, beta) = (number(2.0, 1.0), number(-3.0, 0.0));
    for count in [0, 40, 700] {
        let a = Triplets::<T>::random((90, 30), count, 1);
        let b = Triplets::random((90, 30), 100, 2);
        let c = Triplets::random((30, 50), 200, 3);

        let sum = |alpha, beta| {
            let mut sum = a.times(alpha);
            sum.entries.extend(b.times(beta).entries);
            dense(&sum)
        };
        let mut out = csr(&a).sum(&stream, alpha, beta, &csr(&b))?;
        assert_is(&stream, &out, &sum(alpha, beta));
        csr(&a).sum_into(&stream, beta, alpha, &csr(&b), &mut out)?;
        assert_is(&stream, &out, &sum(beta, alpha));

        let product = |a| dense_product(&dense(a), &dense(&c), 50);
        let mut out = csr(&a).product(&stream, &csr(&c))?;
        assert_is(&stream, &out, &product(&a));
        let changed = a.times(alpha);
        csr(&changed).product_into(&stream, &csr(&c), &mut out)?;
        assert_is(&stream, &out, &product(&changed));

        let diagonal = Vec::from_iter(dense(&a).into_iter().step_by(31).take(30));
        assert_holds(&stream, &csr(&a).diagonal(&stream)?, &diagonal, "diagonal");

        let (mut out, plan) = a.coo::<I>(&stream, base).assembly_plan(&stream)?;
        assert_is(&stream, &out, &dense(&a));
        let values = changed.coo::<I>(&stream, base);
        plan.assemble(&stream, values.values(), &mut out.values_mut())?;
        assert_is(&stream, &out, &dense(&changed));
        let assembled = Triplets::of(&stream, &out).entries;
        for (slot, &(i, j, _)) in stream.download(plan.slots())?.iter().zip(&a.entries) {
            let (row, col, _) = assembled[slot.to_position(base).unwrap()];
            assert_eq!((row, col), (i, j));
        }
    }
    Ok(())
}

#[test]
fn sums_products_diagonals_and_assembly() -> Outcome {
    sum_and_multiply::<f32, i32>(Zero)?;
    sum_and_multiply::<Complex64, i64>(One)
}

#[test]
fn a_kept_pattern_may_be_larger_but_not_smaller() -> Outcome {
    let stream = stream();
    let csr = |entries: &[_]| Triplets::<f32>::real(2, entries).csr::<i32>(&stream, Zero);
    let a = csr(&[(0, 1, 2.0), (1, 0, 3.0)]);
    let mut larger = csr(&[(0, 1, 9.0), (0, 0, 9.0), (0, 0, 9.0), (1, 1, 9.0)]);
    a.product_into(&stream, &a, &mut larger)?;
    assert_holds(&stream, larger.values(), &[0.0, 6.0, 0.0, 6.0], "larger");

    let mut smaller = csr(&[(0, 0, 9.0), (1, 0, 9.0)]);
    let launch = a.product_into(&stream, &a, &mut smaller);
    assert_faults(&stream, launch, &["row 1 ", "the kept pattern lacks"]);
    Ok(())
}

#[test]
fn shapes_and_bases_must_fit() {
    let stream = stream();
    let csr = |shape, base| Triplets::<f32>::random(shape, 3, 1).csr::<i32>(&stream, base);
    let a = csr((2, 3), Zero);
    assert_says(a.product(&stream, &a), &["`b` is 2 x 3", "must be 3 x 3"]);
    let refused = a.sum(&stream, 1.0, 1.0, &csr((2, 3), One));
    assert_says(refused, &["under base 1, but must be 2 x 3 under base 0"]);
    let refused = a.sum_into(&stream, 1.0, 1.0, &a, &mut csr((3, 2), Zero));
    assert_says(refused, &["`out` is 3 x 2"]);
}
