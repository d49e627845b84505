//! The methods of iterators and ranges. The adapters that shape the loop itself are in `adapters`.

use super::Method;

pub const METHODS: &[Method] = methods! {
    into_iter(items) = native(iter);
    map(items, f) = native(map);
    filter(items, f) = native(filter);
    take_while(items, f) = native(take_while);
    enumerate(items) = native(enumerate);
    zip(items, other) = native(zip);
    rev(items) = native(rev);
    step_by(items, step) = native(step_by);
    skip(items, count) = native(skip);
    take(items, count) = native(take);
    len(items) = native(exact_len);
    any(items, f) = native(any);
    clone(items) = native(clone_iterator);
    copied(items) = text { items.map(|item| *item) };
    cloned(items) = text { items.copied() };
    filter_map(items, f) = text { items.map(f).filter(|found| found.0).map(|found| found.1) };
    map_while(items, f) = text { items.map(f).take_while(|found| found.0).map(|found| found.1) };
    skip_while(items, f) = text {
        let mut skips = true;
        items.take_while(|_| true).filter(|item| {
            skips = skips && f(item);
            !skips
        })
    };

    for_each(items, f) = text { for item in items { f(item); } };
    fold(items, first, f) = text {
        let mut folded = first;
        for item in items { folded = f(folded, item); }
        folded
    };
    sum(items) = text {
        let mut sum = R::EMPTY_SUM;
        for item in items { sum += item; }
        sum
    };
    product(items) = text {
        let mut product = R::ONE;
        for item in items { product *= item; }
        product
    };
    count(items) = text {
        let mut count = 0usize;
        for _ in items { count += 1; }
        count
    };
    min(items) = text {
        let (mut least, mut found) = (R::EMPTY_MIN, false);
        for item in items { least = item.min(least); found = true; }
        found.then_some(least)
    };
    max(items) = text {
        let (mut greatest, mut found) = (R::EMPTY_MAX, false);
        for item in items { greatest = item.max(greatest); found = true; }
        found.then_some(greatest)
    };
    reduce(items, f) = native(reduce);
    // The first item and the rest, of an iterator whose length is known and not zero.
    head(items) = native(head);
    tail(items) = native(tail);
    min_by(items, f) = native(least_by);
    max_by(items, f) = native(greatest_by);
    min_by_key(items, f) = text {
        let (mut best, mut least, mut found) = (R::ZERO, Default::blank(), false);
        for item in items {
            let key = f(item);
            if !found || key < least { best = item; least = key; found = true; }
        }
        found.then_some(best)
    };
    max_by_key(items, f) = text {
        let (mut best, mut greatest, mut found) = (R::ZERO, Default::blank(), false);
        for item in items {
            let key = f(item);
            if !found || key >= greatest { best = item; greatest = key; found = true; }
        }
        found.then_some(best)
    };
    all(items, f) = text { !items.any(|item| !f(item)) };
    next(items) = text { items.find(|_| true) };
    nth(items, count) = text { items.skip(count).next() };
    last(items) = text {
        let mut last = None;
        for item in items { last = Some(item); }
        last
    };
    find(items, f) = text {
        let mut found = None;
        for item in items {
            if f(item) { found = Some(item); break; }
        }
        found
    };
    find_map(items, f) = text { items.filter_map(f).next() };
    rposition(items, f) = text { items.enumerate().rev().find(|numbered| f(numbered.1)).map(|found| found.0) };
    position(items, f) = text {
        let mut found = None;
        for (position, item) in items.enumerate() {
            if f(item) { found = Some(position); break; }
        }
        found
    };
};

pub const RANGE: &[Method] = methods! {
    contains(range, x) = text { range.start <= *x && *x < range.end };
    is_empty(range) = text { !(range.start < range.end) };
};

pub const RANGE_INCLUSIVE: &[Method] = methods! {
    contains(range, x) = text { range.0 <= *x && *x <= range.1 };
    is_empty(range) = text { !(range.0 <= range.1) };
};
