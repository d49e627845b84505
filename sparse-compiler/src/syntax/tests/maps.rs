use std::collections::{BTreeMap, BTreeSet};

as_rust! {
    insert_gives_the_old_value: |x, y, n| {
        let mut map = BTreeMap::new();
        let mut digest = 0;
        for (i, &v) in x.iter().enumerate() {
            digest = digest * 3 + map.insert(v, i as i64 + map.len() as i64).unwrap_or(-1);
        }
        digest + map.get(&(n as i32)).copied().unwrap_or(100)
    }

    entries_are_places: |x, y, n| {
        let mut map = BTreeMap::<i32, (i64, [i64; 2])>::new();
        for &v in x {
            let entry = map.entry(v / 2).and_modify(|old| old.0 *= 2);
            let key = *entry.key();
            let place = entry.or_default();
            place.0 += i64::from(key);
            place.1[n % 2] += 1;
        }
        *map.entry(1).or_insert((0, [0; 2])) = (7, [8, 9]);
        if let Some(found) = map.get_mut(&2) {
            found.1[n] = 50;
        }
        for (key, value) in &mut map {
            value.0 += i64::from(*key);
        }
        map.values().fold(0, |digest, value| digest * 5 + value.0 + 2 * value.1[0] - value.1[1])
    }

    iteration_is_by_key_with_any_adapters: |x, y, n| {
        let map: BTreeMap<_, _> = x.iter().copied().zip(0..).collect();
        for (out, (key, at)) in y.iter_mut().zip(map.iter().rev().skip(n % 3)) {
            *out = key * 100 + at;
        }
        let (least, _) = map.first_key_value().unwrap();
        let (_, of_greatest) = map.last_key_value().unwrap();
        i64::from(least + 10 * of_greatest + 100 * map[&x[n]]) + 1000 * map.into_keys().filter(|key| *key > 0).count() as i64
    }

    a_moved_set_is_iterated_as_it_was: |x, y, n| {
        let mut set = BTreeSet::from_iter(x.iter().copied());
        let mut digest = 0;
        let old = set.into_iter();
        set = BTreeSet::new();
        for key in old {
            set.insert(-key / 2);
            digest = digest * 2 + i64::from(key + set.first().unwrap());
        }
        digest
    }

    other_ways_to_count: |x, y, n| {
        let (mut first, mut second, mut third) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let mut count = |key: i32| *third.entry(key).or_insert(0) += 1;
        x.iter().for_each(|&v| count(v));
        for v in x {
            match first.get_mut(v) {
                Some(count) => *count += 1,
                None => {
                    first.insert(*v, 1);
                }
            }
            second.insert(*v, second.get(v).unwrap_or(&0) + 1);
        }
        *first.get_mut(&x[n]).unwrap() += 2;
        second.iter_mut().for_each(|(key, count)| *count *= key);
        let best = first.iter().max_by(|a, b| a.1.cmp(b.1)).map(|(key, _)| *key).unwrap();
        let rarest = third.iter().min_by_key(|(_, count)| **count).unwrap().0;
        i64::from(best + 20 * rarest + 400 * second.values().max().unwrap())
    }

    sets_are_values: [
        fn odd(set: &BTreeSet<i32>) -> BTreeSet<i32> {
            if set.is_empty() {
                return BTreeSet::from([77]);
            }
            set.iter().copied().filter(|key| key % 2 != 0).collect::<BTreeSet<_>>()
        }
    ] |x, y, n| {
        let mut first: BTreeSet<i32> = Default::default();
        first.extend(x);
        let mut second = if n > 2 { odd(&first) } else { first.clone() };
        second.insert(20);
        std::mem::swap(&mut first, &mut second);
        let pairs = first.iter().map(|a| second.iter().filter(|b| a < b).count()).sum::<usize>();
        (pairs + 100 * first.len() + 10_000 * usize::from(second.contains(&20))) as i64
    }
}
