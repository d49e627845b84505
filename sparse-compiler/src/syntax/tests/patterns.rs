use std::cmp::Ordering;

as_rust! {
    options: [
        fn find(row: &[i32], goal: i32) -> Option<usize> {
            for (k, &v) in row.iter().enumerate() {
                if v == goal { return Some(k); }
            }
            None
        }
        fn gap(row: &[i32]) -> Option<usize> { find(row, 2)?.checked_sub(find(row, 1)?) }
        fn half(v: i32) -> Result<i32, u8> { if v % 2 == 0 { Ok(v / 2) } else { Err(3) } }
        fn quarter(v: i32) -> Result<i32, u8> { half(half(v)?) }
    ] |x, y, n| {
        let mut best = None;
        for &v in x {
            best = match best {
                Some(old) if old >= v => Some(old),
                _ => Some(v),
            };
        }
        if let Some(v) = &mut best {
            *v += 1;
        }
        let Some(best) = best else { return -1 };
        let same = find(x, 3) == Some(n) || find(x, 4) < find(y, 4);
        let part = quarter(best).unwrap_or_else(|e| e as i32);
        gap(x).or(find(y, 0)).filter(|k| *k > 0).unwrap_or(9) as i64 + 10 * same as i64 + 100 * part as i64
    }
    chains_of_let: |x, y, n| {
        let mut k = 0;
        while let Some(&v) = x.get(k) && v != 0 && let Some(out) = y.get_mut(k) {
            *out = v;
            k += 1;
        }
        if let Some(&v) = x.get(n) && let twice = v * 2 && twice > 4 {
            twice as i64
        } else if let [only] = x {
            *only as i64
        } else if k > 2 {
            -2
        } else {
            -3
        }
    }
    tuples_and_guards: |x, y, n| {
        match (x.len() % 3, n, x.first()) {
            (0, 0, _) | (1, 1, _) => 1,
            (_, k @ 2..=3, Some(&v)) if { let w = v * k as i32; w > 4 } => 2,
            (a, .., None) => 3 + a as i64,
            (_, _, Some(..=-1)) => 7,
            (_, _, Some(0..)) => 8 + matches!(n, 1 | 4 if x.len() > 2) as i64,
        }
    }
    slices_by_their_length: |x, y, n| {
        match &x[n..] {
            [] => 0,
            [a] => *a as i64,
            [0, ..] => 50,
            [a, middle @ .., b] => (a * b) as i64 + middle.len() as i64,
        }
    }
    orders: |x, y, n| {
        match (x[0], n).cmp(&(y[0], 2)).then(x.len().cmp(&y.len())) {
            Ordering::Less => 1,
            Ordering::Equal => 2,
            Ordering::Greater => 3,
        }
    }
    assignments_take_apart: |x, y, n| {
        let (mut a, mut b, mut c);
        [a, b] = [x[0], x[1]];
        (a, (b, c), _) = (b, (a + b, a), 0);
        (y[0], y[n]) = (y[n], y[0]);
        let mut pair = (a, b);
        pair = (pair.1, pair.0 + c);
        pair = if n > 2 { (pair.1, pair.0) } else { pair };
        (a, b, c) = (a + 1, b + 1, c + 1);
        (pair.0 * 100 + pair.1 + a * b * c) as i64
    }
    structs: [
        #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
        struct Best { value: i32, at: Place }
        #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
        struct Place(usize, [u8; 1]);
        struct Ring<T, const N: usize> { items: [T; N], next: usize }
        type Small = Ring<i32, 3>;
        fn push<const N: usize>(ring: &mut Ring<i32, N>, v: i32) { ring.items[ring.next % N] = v; ring.next += 1; }
    ] |x, y, n| {
        let mut best = Best::default();
        let mut ring: Small = Ring { items: [0; 3], next: n };
        for (i, &value) in x.iter().enumerate() {
            push(&mut ring, value);
            if value > best.value {
                best = Best { value, ..best };
                best.at.0 = i;
            }
        }
        let (value, at);
        Best { value, at } = best;
        let Ring { items: [first, ..], .. } = ring;
        match at {
            Place(0, _) if best == Best::default() => -1,
            Place(i, _) => (value * 100 + first * 10) as i64 + i as i64,
        }
    }
    assertions: |x, y, n| {
        const MOST: usize = 2 + 2;
        assert_ne!(n, MOST, "not that");
        assert_eq!(x.len() > 1, true);
        let seen = [0; MOST];
        match n {
            5 => unreachable!(),
            0 if x[0] > 4 => panic!("too large"),
            _ => seen[n],
        }
    }
}
