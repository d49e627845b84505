as_rust! {
    parts_of_parts: |x, y, n| {
        let rest = &x[n..];
        let inner = &rest[1..=2];
        y[..2][1] = inner[0] + x[..][0] + x[..=n][n];
        (inner[n % 3] + rest.len() as i32) as i64
    }
    loops_over_the_indices_of_a_part: |x, y, n| {
        let (from, to) = (&x[n..], &mut y[n / 2..]);
        for j in 0..from.len() {
            to[j] = from[j] + j as i32;
        }
        let mut j = 0;
        while to[j] > 0 {
            j += 2;
            to[j - 1] = 0;
        }
        j as i64
    }
    a_part_that_starts_after_its_end: |x, y, n| { x[n..3].len() as i64 }
    a_slice_that_shrinks: |x, y, n| {
        let mut rest = x;
        let mut sum = 0i64;
        while let [first, tail @ ..] = rest {
            sum = 2 * sum + *first as i64;
            rest = tail;
        }
        sum
    }
    ends_and_get: |x, y, n| {
        if let Some(last) = y.last_mut() {
            *last += x.first().copied().unwrap_or(-1);
        }
        if let Some(v) = y.get_mut(n) {
            *v *= 2;
        }
        let middle = x.get(n..4).map_or(-7, |part| part.len() as i32);
        (x.get(n).unwrap_or(&50) + x.last().map_or(0, |v| 100 * v) + 1000 * middle) as i64
    }
    ends_of_a_part: |x, y, n| {
        let part = &mut y[n..];
        if let Some(v) = part.get_mut(x.len().wrapping_sub(3)) {
            *v += 10;
        }
        if let Some((first, rest)) = part.split_first_mut() {
            *first += rest.len() as i32;
        }
        if let Some((last, rest)) = part.split_last_mut() {
            *last *= rest.iter().sum::<i32>();
        }
        part.last_mut().map_or(-1, |v| *v as i64)
    }
    halves: |x, y, n| {
        let (low, high) = y.split_at_mut(n);
        low.fill(3);
        high.reverse();
        high.swap(0, n);
        match (x.split_first(), x.split_last()) {
            (Some((a, rest)), Some((b, _))) => (a * b) as i64 + rest.len() as i64,
            _ => -1,
        }
    }
    copies: |x, y, n| {
        y[1..].copy_from_slice(&x[1..]);
        (x == y) as i64 + 2 * (x[..1] != [3]) as i64 + 4 * x.starts_with(&y[..1]) as i64
    }
    searches: |x, y, n| {
        y.sort_unstable();
        let goal = n as i32;
        let at = match y.binary_search(&goal) {
            Ok(at) => y[at] as usize + 100,
            Err(at) => at,
        };
        let (Ok(gap) | Err(gap)) = y.binary_search_by(|v| (2 * v).cmp(&7));
        (at + 1000 * y.partition_point(|&v| v < goal) + 100_000 * gap) as i64 - x.contains(&goal) as i64
    }
    sorts: |x, y, n| {
        y[n..].sort_by_key(|v| v / 3);
        y[..n].sort_unstable_by(|a, b| b.cmp(a));
        let mut pairs = [(3, 1), (n, 0), (1, 2), (3, 0)];
        pairs.sort();
        (pairs[2].0 * 10 + pairs[2].1) as i64 + 100 * x.is_sorted() as i64
    }
    long_sorts: |x, y, n| {
        let mut all = [0; 40];
        for (i, v) in all.iter_mut().enumerate() {
            *v = x[i % x.len()] * (i % 7) as i32;
        }
        all[n * 4..].sort_unstable();
        all.rotate_left(n);
        y.rotate_right(n);
        all.iter().fold(x.ends_with(&x[n..]) as i64, |hash, &v| hash.wrapping_mul(31).wrapping_add(v.into()))
    }
    windows_and_chunks: |x, y, n| {
        let mut hash = 0i64;
        for w in x.windows(n) {
            hash = hash * 3 + (w[0] - w[n - 1]) as i64;
        }
        for (chunk, from) in y.chunks_mut(n).zip(x.rchunks(2)) {
            chunk[chunk.len() - 1] = from[0];
        }
        for chunk in y.chunks_exact_mut(3) {
            chunk.swap(0, 2);
        }
        hash + x.rchunks_exact(n).map(|c| c[0] as i64).sum::<i64>()
    }
    helpers_take_references: [
        fn row(all: &[i32], i: usize) -> &[i32] { &all[2 * i..2 * i + 2] }
        fn bump(count: &mut i64, by: &i32) -> i64 { *count += *by as i64; *count }
        fn negate(part: &mut [i32]) { for v in part { *v = -*v; } }
        fn first<const N: usize>(all: &[i32; N]) -> i32 { all[0] * N as i32 }
        fn both(old: i64, new: &mut i64) -> i64 { *new += 1; old }
    ] |x, y, n| {
        let mut count = 1;
        let before = count + bump(&mut count, &row(x, n % 2)[1]) + both(count, &mut count);
        negate(&mut y[n..]);
        let mut local = [1, 2, 3];
        negate(&mut local);
        before * 100 + count + first(&local) as i64
    }
    references_to_elements: |x, y, n| {
        let mut at = n;
        let chosen = &mut y[at];
        at += 1;
        *chosen += at as i32;
        let mut grid = [[0; 3]; 2];
        let line = &mut grid[n % 2];
        line[n % 3] = 5;
        let (mut a, mut b) = (1, 2);
        std::mem::swap(&mut a, &mut b);
        let old = std::mem::replace(&mut y[0], a);
        (grid.iter().map(|line| line.iter().sum::<i32>()).fold(old, |s, v| 7 * s + v) + b) as i64
    }
}
