//! The methods of slices and local arrays.

use super::{Call, Method};
use crate::serial::{Expr, Ty};
use crate::syntax::arithmetic::{literal, plus};
use crate::syntax::infer::Literal;
use crate::syntax::kind::Kind;
use crate::syntax::place::Place;
use crate::syntax::slice::Slice;
use crate::syntax::{Lowered, Lowering};

/// With `_mut` after its name, each of these gives mutable references.
pub const READING: &[Method] = methods! {
    // Unchecked: a reference to one element, and the slice of `len` elements from `start` on.
    at(s, index) = native(element_at);
    part(s, start, len) = native(part_at);
    // Unchecked too: all but the first element.
    rest(s) = native(rest);
    // As `at`, for the steps of a binary search.
    probe(s, index) = native(probe);

    len(s) = native(slice_len);
    is_empty(s) = text { s.len() == 0 };
    as_slice(s) = text { s };
    iter(s) = native(iter);
    into_iter(s) = native(iter);
    map(s, f) = native(map_array);
    get(s, index) = native(get);
    first(s) = text { s.get(0) };
    last(s) = text { s.get(s.len().wrapping_sub(1)) };
    split_at(s, middle) = text { (s[..middle], s[middle..]) };
    split_first(s) = text { let first = s.get(0); first.0.then_some((first.1, s.rest())) };
    split_last(s) = text { s.last().map(|last| (last, s.part(0, s.len() - 1))) };
    windows(s, size) = text {
        assert!(size != 0, "the size of a window is not zero");
        (0..s.len().saturating_sub(size - 1)).map(|n| s.part(n, size))
    };
    chunks(s, size) = text {
        assert!(size != 0, "the size of a chunk is not zero");
        (0..s.len().div_ceil(size)).map(|n| s.part(n * size, size.min(s.len() - n * size)))
    };
    chunks_exact(s, size) = text {
        assert!(size != 0, "the size of a chunk is not zero");
        (0..s.len() / size).map(|n| s.part(n * size, size))
    };
    rchunks(s, size) = text {
        assert!(size != 0, "the size of a chunk is not zero");
        (0..s.len().div_ceil(size)).map(|n| {
            let end = s.len() - n * size;
            s.part(end - size.min(end), size.min(end))
        })
    };
    rchunks_exact(s, size) = text {
        assert!(size != 0, "the size of a chunk is not zero");
        (0..s.len() / size).map(|n| s.part(s.len() - size - n * size, size))
    };
    contains(s, wanted) = text { s.iter().any(|item| *item == *wanted) };
    eq(s, other) = text { s.len() == other.len() && s.iter().zip(other.iter()).all(|(a, b)| *a == *b) };
    starts_with(s, prefix) = text { prefix.len() <= s.len() && s.part(0, prefix.len()).eq(prefix) };
    ends_with(s, suffix) = text { suffix.len() <= s.len() && s.part(s.len() - suffix.len(), suffix.len()).eq(suffix) };
    is_sorted(s) = text { s.windows(2).all(|two| *two.at(0) <= *two.at(1)) };
    // The last element for which `f` holds, or else the first.
    bisect(s, f) = text {
        let (mut first, mut size) = (0, s.len());
        #[serial]
        for _ in 0..(64 - size.saturating_sub(1).leading_zeros()) as usize {
            let half = size >> 1;
            first = if f(s.probe(first + half)) { first + half } else { first };
            size -= half;
        }
        first
    };
    partition_point(s, f) = text {
        let last = s.bisect(|item| f(item));
        if s.is_empty() { 0 } else { last + f(s.probe(last)) as usize }
    };
    // Of several equal elements these find the last.
    binary_search(s, wanted) = text {
        let last = s.bisect(|item| *item <= *wanted);
        if s.is_empty() {
            Err(0)
        } else {
            let item = *s.probe(last);
            if item == *wanted { Ok(last) } else { Err(last + (item < *wanted) as usize) }
        }
    };
    binary_search_by(s, f) = text {
        let last = s.bisect(|item| f(item).is_le());
        if s.is_empty() {
            Err(0)
        } else {
            let order = f(s.probe(last));
            if order.is_eq() { Ok(last) } else { Err(last + order.is_lt() as usize) }
        }
    };
    binary_search_by_key(s, wanted, f) = text { s.binary_search_by(|item| f(item).cmp(wanted)) };
};

pub const WRITING: &[Method] = methods! {
    fill(s, value) = text { for item in s { *item = value; } };
    copy_from_slice(s, source) = text {
        assert!(s.len() == source.len(), "the slices of `copy_from_slice` are equally long");
        for n in 0..s.len() { *s.at(n) = *source.at(n); }
    };
    clone_from_slice(s, source) = text { s.copy_from_slice(source) };
    swap(s, a, b) = text { (s[a], s[b]) = (s[b], s[a]); };
    reverse(s) = text { for n in 0..s.len() / 2 { s.swap(n, s.len() - 1 - n); } };
    rotate_left(s, count) = text { s[..count].reverse(); s[count..].reverse(); s.reverse(); };
    rotate_right(s, count) = text { s.reverse(); s[..count].reverse(); s[count..].reverse(); };
    sort(s) = text { s.sort_unstable() };
    sort_by(s, f) = text { s.insertion_sort(|a, b| f(a, b).is_lt()) };
    sort_by_key(s, f) = text { s.insertion_sort(|a, b| f(a) < f(b)) };
    sort_unstable(s) = text { s.sort_somehow(|a, b| *a < *b) };
    sort_unstable_by(s, f) = text { s.sort_somehow(|a, b| f(a, b).is_lt()) };
    sort_unstable_by_key(s, f) = text { s.sort_somehow(|a, b| f(a) < f(b)) };

    // In these `f` says whether one element belongs before another. Each moves others past an element that it holds.
    sort_somehow(s, f) = text { if s.len() <= 24 { s.insertion_sort(f) } else { s.heapsort(f) } };
    insertion_sort(s, f) = text {
        let mut sorted = 1;
        while sorted < s.len() {
            let held = s[sorted];
            let mut hole = sorted;
            while hole > 0 {
                let before = s[hole - 1];
                if !f(&held, &before) { break; }
                s[hole] = before;
                hole -= 1;
            }
            s[hole] = held;
            sorted += 1;
        }
    };
    // `s[top..end]` is a heap. It grows down to the start, and then gives up its greatest element at the end, one at a time.
    heapsort(s, f) = text {
        let (mut top, mut end) = (s.len() >> 1, s.len());
        while end > 1 {
            let from = if top > 0 { top -= 1; top } else { end -= 1; end };
            let held = s[from];
            s[from] = s[top];
            let mut hole = top;
            while hole < end >> 1 {
                let mut child = 2 * hole + 1;
                if child + 1 < end && f(&s[child], &s[child + 1]) { child += 1; }
                let greater = s[child];
                if !f(&held, &greater) { break; }
                s[hole] = greater;
                hole = child;
            }
            s[hole] = held;
        }
    };
};

impl Lowering<'_> {
    fn receiver(&mut self, call: &Call) -> Lowered<Slice> {
        self.slice_in(Place::of(call.arguments[0].clone()))
    }

    fn slice_len(&mut self, call: &Call) -> Lowered {
        let len = self.receiver(call)?.len();
        self.last_length = Some(len.clone());
        Ok(Expr {
            span: call.arguments[0].span,
            ..len
        })
    }

    fn element_at(&mut self, call: &Call) -> Lowered {
        let slice = self.receiver(call)?;
        let index = self.coerce(call.arguments[1].clone(), &Ty::USIZE)?;
        Ok(self.borrow(slice.at(plus(&slice.start, &index))))
    }

    /// The index is checked only in a part of a `&mut` parameter. There the check is what proves that the iteration owns the element.
    fn probe(&mut self, call: &Call) -> Lowered {
        let slice = self.receiver(call)?;
        if self.is_part_of_written(&slice) {
            return self.inline_text("{ &s[index] }", &["s", "index"], call);
        }
        self.element_at(call)
    }

    fn part_at(&mut self, call: &Call) -> Lowered {
        let mut slice = self.receiver(call)?;
        let start = self.coerce(call.arguments[1].clone(), &Ty::USIZE)?;
        let len = self.coerce(call.arguments[2].clone(), &Ty::USIZE)?;
        slice.start = self.stable("start", plus(&slice.start, &start));
        slice.end = plus(&slice.start, &self.stable("len", len));
        Ok(self.slice_value(slice))
    }

    fn rest(&mut self, call: &Call) -> Lowered {
        let mut slice = self.receiver(call)?;
        slice.start = plus(&slice.start, &Expr::usize(1, call.span));
        Ok(self.slice_value(slice))
    }

    /// A mutable reference loads nothing, so it is made in either case. Its index then stays in sight of the analyses.
    fn get_element(&mut self, slice: &Slice, call: &Call) -> Lowered {
        if !slice.whole.is_mutable {
            let text = "{ if index < s.len() { Some(s.at(index)) } else { None } }";
            return self.inline_text(text, &["s", "index"], call);
        }
        if literal(&slice.start) == Some(0) {
            return self.inline_text(
                "{ (index < s.len()).then_some(s.at(index)) }",
                &["s", "index"],
                call,
            );
        }
        let index = self.coerce(call.arguments[1].clone(), &Ty::USIZE)?;
        let (element, is_inside) = self.between_ends(slice, index);
        let reference = self.borrow(element);
        Ok(self.make(Kind::Option, vec![is_inside, reference], call.span))
    }

    fn get(&mut self, call: &Call) -> Lowered {
        let slice = self.receiver(call)?;
        let Some((start, end)) = self.range_in(&slice, call.arguments[1].clone())? else {
            return self.get_element(&slice, call);
        };
        let text = "{ if start <= end && end <= s.len() { Some(s.part(start, end - start)) } else { None } }";
        let arguments = vec![call.arguments[0].clone(), start, end];
        self.inline_text(
            text,
            &["s", "start", "end"],
            &Call {
                arguments,
                ..call.clone()
            },
        )
    }

    /// `let a: ty = std::array::from_fn(function)`. No other place tells the length in time.
    pub(in crate::syntax) fn array_from_fn(
        &mut self,
        ty: &syn::Type,
        function: &syn::Expr,
    ) -> Lowered {
        let array = self.written_type(ty)?;
        if !matches!(self.types.head(&array), Ty::Array(..)) {
            return Err(self
                .errors
                .on(ty, "`from_fn` gives an array: write `[T; N]`"));
        }
        let function = self.function_argument(function)?;
        let span = function.span;
        let text = "{ let mut made = R::ZERO; for n in 0..made.len() { made[n] = f(n); } made }";
        self.inline_text(
            text,
            &["f"],
            &Call::new(vec![function], array, "from_fn", span),
        )
    }

    /// `map` of a local array.
    fn map_array(&mut self, call: &Call) -> Lowered {
        let slice = self.slice_in(Place::of(call.arguments[0].clone()))?;
        let Ty::Array(_, len) = self.types.head(&slice.whole.ty()) else {
            return Err(self
                .errors
                .at(call.span, "only an array has `map`: write `iter().map(..)`"));
        };
        let ty = Ty::Array(Box::new(self.types.fresh(Literal::None)), len);
        let text =
            "{ let mut mapped = R::ZERO; for n in 0..s.len() { mapped[n] = f(*s.at(n)); } mapped }";
        self.inline_text(
            text,
            &["s", "f"],
            &Call {
                result: ty,
                ..call.clone()
            },
        )
    }
}
