//! Buffers of arrays, structs and the types that no bound expands to.

use super::*;

#[sparse_type]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Cell {
    is_wet: bool,
    depth: f64,
    visits: u16,
    flow: [f32; 2],
    hits: u32,
}

#[test]
fn fields_of_several_types_lie_where_rust_has_them() -> Outcome {
    #[sparse_kernel]
    fn rain(seed: Cell, drops: &[usize], cells: &mut [Cell], total: &mut Cell) {
        for (i, cell) in cells.iter_mut().enumerate() {
            *cell = Cell {
                is_wet: i % 3 == 0,
                depth: cell.depth + i as f64,
                ..seed
            };
            cell.flow[i % 2] += 1.0;
        }
        for &at in drops {
            cells[at].visits += 1;
            cells[at].hits += 2;
        }
        for cell in cells.iter().filter(|cell| cell.is_wet) {
            total.depth += cell.depth;
        }
        total.is_wet = cells[1] == seed;
    }
    let seed = Cell {
        visits: 5,
        flow: [0.5, 2.0],
        hits: 1,
        ..Cell::default()
    };
    let drops = Vec::from_iter((0..900).map(|i| i * i % 700));
    let mut wanted = Vec::from_iter((0..700).map(|i| Cell {
        is_wet: i % 3 == 0,
        depth: f64::from(i),
        ..seed
    }));
    for (i, cell) in wanted.iter_mut().enumerate() {
        cell.flow[i % 2] += 1.0;
    }
    for &at in &drops {
        wanted[at].visits += 1;
        wanted[at].hits += 2;
    }
    let s = stream();
    let (mut cells, mut total) = (s.zeros(700)?, s.scalar(seed)?);
    rain(&s, seed, &s.upload(&drops)?, &mut cells, &mut total)?;
    assert_eq!(s.download(&cells)?, wanted);
    let depth = (0..700).step_by(3).map(f64::from).sum();
    assert_eq!(s.read(&total)?, Cell { depth, ..seed });
    Ok(())
}

#[test]
fn the_last_store_of_a_struct_stays_whole() -> Outcome {
    #[sparse_kernel]
    fn place(keys: &[u16], cells: &mut [Cell]) {
        for (i, &key) in keys.iter().enumerate() {
            let v = i as f32;
            cells[usize::from(key)] = Cell {
                is_wet: i % 2 == 0,
                depth: v.into(),
                visits: key,
                flow: [v, -v],
                hits: i as u32,
            };
        }
    }
    let keys = Vec::from_iter((0..1000u32).map(|i| (i * i % 97) as u16));
    let s = stream();
    let mut cells = s.zeros(97)?;
    place(&s, &s.upload(&keys)?, &mut cells)?;
    for (visits, got) in (0..).zip(s.download(&cells)?) {
        let wanted = keys.iter().rposition(|&key| key == visits).map(|i| {
            let v = i as f32;
            Cell {
                is_wet: i % 2 == 0,
                depth: v.into(),
                visits,
                flow: [v, -v],
                hits: i as u32,
            }
        });
        assert_eq!(got, wanted.unwrap_or_default());
    }
    Ok(())
}

#[test]
fn a_download_never_gives_a_bool_that_is_neither_value() -> Outcome {
    let s = stream();
    let mut bytes = s.upload(&[0u8, 7, 255, 1])?;
    s.synchronize()?;
    // SAFETY: `bytes` outlives the view, and no kernel reads its invalid `bool`s.
    let flags =
        unsafe { Buffer::<[bool; 2]>::from_raw_parts(s.device(), bytes.as_mut_ptr().cast(), 2)? };
    let got = s.download(&flags)?;
    assert_eq!(
        Vec::from_iter(got.concat().into_iter().map(u8::from)),
        [0, 1, 1, 1]
    );
    Ok(())
}

#[test]
fn arrays_of_positions_have_the_base_taken_off() -> Outcome {
    #[sparse_kernel]
    fn turned<T: Real, I: SparseIndex>(height: &[T], triangles: &mut [[I; 3]], tops: &mut [T]) {
        for (corners, top) in triangles.iter_mut().zip(tops) {
            let [a, b, c] = *corners;
            *top = corners.iter().map(|&at| height[at]).fold(T::MIN, T::max);
            *corners = [b, c, a];
        }
    }
    let s = stream();
    let height = s.upload(&[1.0f32, 4.0, 2.0, 3.0])?;
    let (mut triangles, mut tops) = (s.upload(&[[1i64, 2, 3], [4, 3, 1]])?, s.zeros(2)?);
    turned(&s, &height, &mut triangles, &mut tops, IndexBase::One)?;
    assert_eq!(s.download(&triangles)?, [[2, 3, 1], [3, 1, 4]]);
    assert_eq!(s.download(&tops)?, [4.0, 3.0]);
    Ok(())
}

#[test]
fn each_value_of_a_const_parameter_has_its_own_code() -> Outcome {
    #[sparse_fn]
    fn dot<T: Real, const N: usize>(a: &[T; N], b: [T; N]) -> T {
        a.iter().zip(b).map(|(a, b)| *a * b).sum()
    }
    #[sparse_kernel]
    fn applied<const B: usize, T: Real, const NEGATES: bool>(
        blocks: &[[[T; B]; B]],
        x: &mut [[T; B]],
    ) {
        for (block, x) in blocks.iter().zip(x) {
            let mut y = [T::ZERO; B];
            for r in 0..B {
                y[r] = dot(&block[r], *x);
            }
            *x = if NEGATES { y.map(|v| -v) } else { y };
        }
    }
    let s = stream();
    let mut pairs = s.upload(&[[1.0, 10.0]])?;
    let blocks = s.upload(&[[[1.0, 2.0], [3.0, 4.0]]])?;
    applied::<2, f32, false>(&s, &blocks, &mut pairs)?;
    assert_eq!(s.download(&pairs)?, [[21.0, 43.0]]);
    applied::<2, f32, true>(&s, &blocks, &mut pairs)?;
    assert_eq!(s.download(&pairs)?, [[-107.0, -235.0]]);
    let mut singles = s.upload(&[[2.0], [3.0]])?;
    applied::<1, f32, false>(&s, &s.upload(&[[[5.0]], [[7.0]]])?, &mut singles)?;
    assert_eq!(s.download(&singles)?, [[10.0], [21.0]]);
    Ok(())
}

#[test]
fn an_index_into_an_element_is_checked_against_that_element() -> Outcome {
    #[sparse_kernel]
    fn pick(rows: &[[u8; 3]], i: usize, j: usize) -> u8 {
        rows[i][j]
    }
    let s = stream();
    let rows = s.upload(&[[1, 2, 3], [4, 5, 6]])?;
    assert_eq!(pick(&s, &rows, 1, 0)?, 4);
    for (i, j, cause) in [
        (0, 3, "index 3 is out of range for `rows[i]` (length 3)"),
        (2, 0, "index 2 is out of range for `rows` (length 2)"),
    ] {
        let error = pick(&s, &rows, i, j).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    Ok(())
}

#[test]
fn an_associative_helper_folds_structs_of_structs() -> Outcome {
    #[sparse_type]
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct Step {
        east: i32,
        north: i32,
    }
    #[sparse_type]
    #[derive(Clone, Copy)]
    struct Leg {
        is_walked: bool,
        step: Step,
    }
    #[sparse_fn(associative)]
    fn then(a: Step, b: Step) -> Step {
        Step {
            east: a.east + b.east,
            north: a.north + b.north,
        }
    }
    #[sparse_kernel]
    fn walk(legs: &[Leg]) -> Step {
        let walked = legs.iter().filter(|leg| leg.is_walked);
        walked.map(|leg| leg.step).fold(Step::default(), then)
    }
    let leg = |east| Leg {
        is_walked: east != 1,
        step: Step { east, north: 2 },
    };
    let legs = Vec::from_iter(scattered(3000).into_iter().map(leg));
    let steps = legs.iter().filter(|leg| leg.is_walked).map(|leg| leg.step);
    let s = stream();
    assert_eq!(
        walk(&s, &s.upload(&legs)?)?,
        steps.fold(Step::default(), then)
    );
    Ok(())
}

#[test]
fn a_struct_and_an_alias_may_hold_positions() -> Outcome {
    #[sparse_type]
    #[derive(Clone, Copy)]
    struct Edge<I> {
        from: I,
        to: I,
    }
    #[sparse_type]
    type Triangle<I> = [I; 3];
    #[sparse_kernel]
    fn degrees<I: SparseIndex>(edges: &[Edge<I>], triangles: &[Triangle<I>], out: &mut [u32]) {
        for &Edge { from, to } in edges {
            out[from] += 1;
            out[to] += 10;
        }
        for corners in triangles {
            corners.iter().for_each(|&at| out[at] += 100);
        }
    }
    let s = stream();
    let edges = s.upload(&[Edge { from: 1, to: 3 }])?;
    let mut out = s.zeros(4)?;
    degrees(
        &s,
        &edges,
        &s.upload(&[[2, 3, 4]])?,
        &mut out,
        IndexBase::One,
    )?;
    assert_eq!(s.download(&out)?, [1, 100, 110, 100]);
    Ok(())
}
