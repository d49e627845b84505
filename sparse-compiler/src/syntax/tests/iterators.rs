as_rust! {
    zipped_and_numbered: |x, y, n| {
        for (i, (out, &v)) in y.iter_mut().zip(x.iter().rev()).enumerate().skip(n) {
            *out += v * i as i32;
        }
        for (a, b) in (1..).zip(&mut *y) {
            *b += a;
        }
        0
    }
    adapters_in_any_order: |x, y, n| {
        let digits = |hash: i64, v: &i32| hash * 3 + *v as i64;
        x.iter().skip(1).step_by(n).rev().take(3).fold(0, digits)
            + x.iter().rev().step_by(2).skip(n).fold(0, digits) * 7
            + x[1..].iter().take(n).enumerate().rev().fold(0, |h, (i, v)| digits(h, v) + i as i64) * 11
    }
    adapters_after_a_filter: |x, y, n| {
        let odd = x.iter().filter(|&&v| v % 2 != 0);
        for (i, v) in odd.clone().enumerate().skip(1).take(n) {
            y[i] = *v;
        }
        let zipped: i32 = odd.clone().zip(y.iter()).map(|(a, b)| a * b).sum();
        let rest = x.iter().skip_while(|v| **v > 0).take_while(|v| **v != 3).step_by(2).count();
        (zipped + odd.rev().next().unwrap_or(&77)) as i64 * 100 + rest as i64
    }
    ranges_of_other_types: |x, y, n| {
        let signed: i64 = (-3..=n as i64).rev().step_by(2).enumerate().map(|(i, v)| i as i64 * v).sum();
        let bytes = (250..=255u8).skip(n).map(i64::from).sum::<i64>();
        let span = 2..n;
        signed + 100 * bytes + span.len() as i64 + span.contains(&3) as i64 + (1..=n).product::<usize>() as i64
    }
    consumers: |x, y, n| {
        let least = x.iter().min().copied().unwrap_or(20);
        let most = x.iter().map(|v| v * 2).max().unwrap_or_default();
        let at = x.iter().position(|&v| v == n as i32).map_or(-1, |at| at as i32);
        let found = x.iter().find(|v| **v > 6).is_some_and(|v| *v == 7);
        let flags = x.iter().any(|&v| v < -3) as i32 + 2 * x.iter().all(|v| *v != 0) as i32 + 4 * found as i32;
        let last = x.iter().copied().filter_map(|v| (v > 0).then(|| 12 / v)).last().unwrap_or(0);
        [least, most, at, flags, last, *x.iter().nth(n).unwrap_or(&0)].iter().fold(0, |h, &v| h * 50 + v as i64)
    }
    the_best_of_equals: |x, y, n| {
        let numbered = x.iter().enumerate();
        let (last, _) = numbered.clone().max_by_key(|(_, v)| v.abs()).unwrap();
        let first = numbered.clone().min_by(|a, b| a.1.cmp(b.1)).unwrap().0;
        let also = numbered.clone().max_by(|a, b| (*a.1 as f64).partial_cmp(&(*b.1 as f64)).unwrap()).unwrap().0;
        let pair = numbered.map(|(i, v)| (v % 3, i)).min().expect("there is one");
        let joined = x.iter().copied().reduce(|a, b| 2 * a - b).unwrap();
        (last + 10 * first + 100 * also + 1000 * pair.1) as i64 + 10_000 * joined as i64
    }
    comparisons_of_keys_and_others: |x, y, n| {
        let ratio = |i: usize| x[i] as f32 / (x[i] % 7) as f32;
        let top = (0..x.len()).max_by(|&a, &b| ratio(a).partial_cmp(&ratio(b)).unwrap()).unwrap_or(9);
        let low = x.iter().enumerate().min_by(|(_, a), (_, b)| (**a as f32).total_cmp(&(**b as f32))).map_or(9, |(i, _)| i);
        let reversed = (0..x.len()).max_by(|a, b| x[*b].cmp(&x[*a])).unwrap_or(9);
        (top + 10 * low + 100 * reversed) as i64
    }
    searches_stop_before_a_fault: |x, y, n| {
        x.iter().any(|v| 10 / v > 2) as i64 + 2 * (0..20).all(|i| x[i] < 6) as i64
    }
    effects_happen_once_and_in_order: |x, y, n| {
        let mut calls = 0i64;
        let kept = x.iter().map(|v| { calls = calls * 2 + *v as i64; calls }).skip(n).filter(|_| true).take(3).count();
        y.iter_mut().for_each(|v| { calls += 1; *v = calls as i32 });
        calls * 10 + kept as i64
    }
    closures: [fn twice(v: i32) -> i32 { 2 * v }] |x, y, n| {
        let mut scale = 2;
        let moved = move |v: i32| v * scale;
        scale += 1;
        let clipped = |i: usize| -> i32 {
            if i >= x.len() {
                return scale;
            }
            moved(x[i])
        };
        let mut count = 0;
        let mut next = || { count += 1; count };
        let order = next() * 10 + next();
        let best = x.iter().copied().map(twice).fold(i32::MIN, i32::max);
        (clipped(n) + order) as i64 + best as i64
    }
    a_helper_gives_an_iterator: [
        fn multiples(of: usize) -> impl Iterator<Item = usize> { (1..4).map(move |k| k * of) }
    ] |x, y, n| {
        let mut step = n;
        let all = multiples(step);
        step += 1;
        let last = x.iter().rposition(|&v| v > 3).map_or_else(|| 20, |at| at + step);
        let leading: i32 = x.iter().map_while(|&v| 60i32.checked_div(v)).sum();
        (all.sum::<usize>() + 100 * last) as i64 + 10_000 * x.first().map(|_| x.get(n)).flatten().and(Some(leading)).unwrap_or(1) as i64
    }
    arrays_by_value: |x, y, n| {
        let mut local = [1, n as i32, 3];
        let mut sum = 0;
        for v in local {
            local[2] += v;
            sum += v;
        }
        for (i, v) in local.into_iter().enumerate() {
            local[2 - i] = v;
        }
        let squares = local.map(|v| v * v);
        (sum + squares[0] * 100 + squares[2]) as i64
    }
    jumps_out_of_a_chain: |x, y, n| {
        'outer: for v in x.iter().filter(|v| **v > 0) {
            for out in y.iter_mut().filter(|v| **v != 1) {
                if *out == *v { continue 'outer; }
                if *out == 9 { return *v as i64; }
                if *out == n as i32 { break 'outer; }
                *out += 1;
            }
        }
        -1
    }
}
