use super::*;
use sparse_kernels::{Blocks, BsrMatrix};

fn multiply<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
    let stream = stream();
    let (rows, cols) = (90, 60);
    let triplets = Triplets::<T>::random((rows, cols), 300, 1);
    let (alpha, beta) = (number::<T>(2.0, 1.0), number::<T>(-1.0, 2.0));
    let wanted = |op, x: &[T], y: &[T], n| {
        let product = dense_product(&triplets.dense(op), x, n);
        Vec::from_iter(product.iter().zip(y).map(|(&p, &y)| alpha * p + beta * y))
    };
    for blocks in [
        Blocks::RowMajor(1),
        Blocks::RowMajor(3),
        Blocks::ColumnMajor(5),
    ] {
        let a = triplets.csr::<I>(&stream, base).to_bsr(&stream, blocks)?;
        for op in OPERATIONS {
            let (x, y) = match op {
                Operation::None => (numbers(cols, 2), numbers(rows, 3)),
                _ => (numbers(rows, 2), numbers(cols, 3)),
            };
            let mut out = stream.upload(&y)?;
            a.multiply(&stream, op, alpha, &stream.upload(&x)?, beta, &mut out)?;
            assert_holds(&stream, &out, &wanted(op, &x, &y, 1), "vector");
        }
        let (b, c) = (numbers(cols * 3, 4), numbers(rows * 3, 5));
        let mut out = stream.upload(&c)?;
        a.multiply_dense(&stream, 3, alpha, &stream.upload(&b)?, beta, &mut out)?;
        assert_holds(&stream, &out, &wanted(Operation::None, &b, &c, 3), "dense");
    }
    Ok(())
}

#[test]
fn block_products() -> Outcome {
    multiply::<f32, i32>(Zero)?;
    multiply::<Complex64, i64>(One)
}

#[test]
fn given_blocks_are_checked_and_read_in_their_order() -> Outcome {
    let stream = stream();
    let one_block = |blocks, col: i32| {
        let (ptr, col) = (stream.upload(&[0, 1])?, stream.upload(&[col])?);
        let val = stream.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
        BsrMatrix::from_buffers(&stream, (2, 4), blocks, ptr, col, val, Zero)
    };
    let x = stream.upload(&[0.0, 0.0, 1.0, 10.0])?;
    for (blocks, wanted) in [
        (Blocks::RowMajor(2), [21.0, 43.0]),
        (Blocks::ColumnMajor(2), [31.0, 42.0]),
    ] {
        let mut y = stream.upload(&[f32::NAN; 2])?;
        one_block(blocks, 1)?.multiply(&stream, Operation::None, 1.0, &x, 0.0, &mut y)?;
        assert_holds(&stream, &y, &wanted, "one block");
    }
    assert_says(one_block(Blocks::RowMajor(2), 2), &["outside 0..2"]);
    assert_says(
        one_block(Blocks::RowMajor(1), 0),
        &["`values` has length 4"],
    );
    for dim in [0, 3] {
        assert_says(one_block(Blocks::RowMajor(dim), 0), &["cannot be split"]);
    }
    Ok(())
}
