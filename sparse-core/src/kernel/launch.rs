//! From a launcher's arguments to work on a stream.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Argument, Cause, Fault, Kernel, Links, Returned, Slot, Variant};
use crate::host::{Arguments, Lane, Sizes};
use crate::number::Type;
use crate::runtime::{Outcome, Use, Work};
use crate::schedule::{Shape, Staging, grids};
use crate::{Buffer, Error, ErrorKind, IndexBase, Stream};

/// A kernel's Rust code for one choice of types. It is one function, so that all its tasks share what rustc infers.
pub type Host = for<'a> fn(Task<'a>) -> Result<(), Fault>;

/// The most that a kernel's local arrays may take. A thread has 2 MiB of stack by default, and an unoptimised build holds
/// about five copies of an array that a parallel loop captures.
const MAX_LOCAL_BYTES: usize = 64 << 10;

/// What a [`Host`] is called for.
pub enum Task<'a> {
    /// To tell what the HIP text leaves open.
    Link(&'a mut Links),
    /// To check leading dimensions, and give the range of each parallel loop and the values that only the host computes.
    Bounds(
        Sizes<'a>,
        &'a Lane,
        &'a mut Vec<Range<usize>>,
        &'a mut Vec<Argument<'static>>,
    ),
    /// To run on the CPU.
    Run(Arguments<'a>, &'a Lane, &'a mut Outcome),
}

impl Kernel {
    /// Queues a call. `types` has those of the type parameters; `base` is given if there is an array of positions.
    #[doc(hidden)]
    #[track_caller]
    pub fn launch(
        &'static self,
        stream: &Stream,
        types: &[Type],
        base: Option<IndexBase>,
        arguments: &[Argument<'_>],
        host: Host,
    ) -> Result<(), Error> {
        let caller = Location::caller();
        self.prepare(stream, types, base, arguments, host, |uses, work| {
            // SAFETY: the generated code checks every access against its argument's length, and writes only `&mut` ones.
            unsafe { stream.submit(self.name(), caller, uses, work) }
        })
    }

    /// The same for a kernel that returns a value, which waits.
    #[doc(hidden)]
    #[track_caller]
    pub fn evaluate<R: Returned>(
        &'static self,
        stream: &Stream,
        types: &[Type],
        base: Option<IndexBase>,
        arguments: &[Argument<'_>],
        host: Host,
    ) -> Result<R, Error> {
        let outcome = self.wait(stream, types, base, arguments, host)?;
        Ok(R::read(&mut outcome.as_chunks().0.iter().copied()))
    }

    #[track_caller]
    fn wait(
        &'static self,
        stream: &Stream,
        types: &[Type],
        base: Option<IndexBase>,
        arguments: &[Argument<'_>],
        host: Host,
    ) -> Result<Outcome, Error> {
        let caller = Location::caller();
        self.prepare(stream, types, base, arguments, host, |uses, work| {
            // SAFETY: as in `launch`.
            unsafe { stream.submit_and_wait(self.name(), caller, uses, work) }
        })
    }

    fn prepare<R>(
        &'static self,
        stream: &Stream,
        types: &[Type],
        base: Option<IndexBase>,
        arguments: &[Argument<'_>],
        host: Host,
        submit: impl FnOnce(&[Use<'_>], Work) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (variant, base) = (self.variant_for(types, base)?, base.unwrap_or_default());
        self.check_offsets(arguments, base)?;
        self.check_locals(variant)?;
        let mut passed = Vec::new();
        let ranges = self.ranges(arguments, base, host, &mut passed)?;
        let temporary =
            |&parallel_loop: &usize| stream.uninit(ranges.get(parallel_loop).map_or(0, Range::len));
        let mut temporaries = self
            .0
            .temporaries
            .iter()
            .map(temporary)
            .collect::<Result<Vec<Buffer<u64>>, _>>()?;
        // Most kernels have neither, and are spared the copy.
        let mut arguments = Cow::Borrowed(arguments);
        if !temporaries.is_empty() || !passed.is_empty() {
            let added = temporaries.iter_mut().map(Argument::array_mut);
            arguments.to_mut().extend(added.chain(passed));
        }

        let work = match stream.device().gpu() {
            Some(gpu) => {
                let shape = Shape::of(self.0.stages, &arguments, &ranges);
                let call = Staging {
                    device: stream.device(),
                    gpu,
                    program: variant.program(shape),
                    shape,
                    arguments: &arguments,
                    base,
                    state: variant.state(),
                };
                let (launches, scratch_bytes) = grids(call, self.0.stages, &ranges)?;
                Work::Gpu {
                    launches,
                    scratch_bytes,
                    origin: variant.origin(base),
                }
            }
            None => self.job(arguments.iter().map(Argument::slot).collect(), base, host),
        };
        let mut uses = SmallVec::<[Use<'_>; 16]>::new();
        for (parameter, (argument, name)) in arguments.iter().zip(self.0.parameters).enumerate() {
            argument
                .uses(name, self.fills(parameter, argument.len(), &ranges))
                .for_each(|used| uses.push(used));
        }
        submit(&uses, work)
    }

    /// Whether a call with these ranges writes all `len` elements of a parameter, and reads none.
    fn fills(&self, parameter: usize, len: usize, ranges: &[Range<usize>]) -> bool {
        let covers = |parallel_loop: usize| ranges.get(parallel_loop) == Some(&(0..len));
        let mut filled = self.0.filled.iter();
        filled
            .any(|filled| filled.parameter == parameter && filled.parallel_loop.is_none_or(covers))
    }

    fn variant_for(
        &'static self,
        types: &[Type],
        base: Option<IndexBase>,
    ) -> Result<&'static Variant, Error> {
        let mut row = 0;
        for (members, ty) in self.0.generics.iter().zip(types) {
            let member = members.iter().position(|member| *member == ty.name);
            row = row * members.len()
                + member
                    .ok_or_else(|| self.refuse(format!("it has no variant for `{}`", ty.name)))?;
        }
        let (row, variants) = (
            base.map_or(row, |base| 2 * row + base.first()),
            self.variants(),
        );
        let found = variants.binary_search_by_key(&row, |variant| variant.row).map_err(|_| {
            let name = self.0.rows[row].name;
            self.refuse(format!("there is no variant `{name}`, since `as` would turn a complex number into a real one"))
        });
        Ok(&variants[found?])
    }

    fn check_offsets(&self, arguments: &[Argument<'_>], base: IndexBase) -> Result<(), Error> {
        let made_with = |argument: &Argument<'_>| {
            argument
                .analysis()
                .map(|analysis| analysis.base)
                .filter(|&own| own != base)
        };
        match arguments
            .iter()
            .zip(self.0.parameters)
            .find_map(|(argument, name)| Some((name, made_with(argument)?)))
        {
            Some((name, own)) => Err(self.refuse(format!(
                "`{name}` holds `Offsets` of base {}, and the launch has base {}",
                own.first(),
                base.first()
            ))),
            None => Ok(()),
        }
    }

    fn check_locals(&self, variant: &Variant) -> Result<(), Error> {
        let bytes = variant.links.local_bytes();
        if bytes <= MAX_LOCAL_BYTES {
            return Ok(());
        }
        Err(self.refuse(format!(
            "its local arrays, with their copies and those of its helpers, take {bytes} bytes, and the limit is \
             {MAX_LOCAL_BYTES}: pass large arrays as slices"
        )))
    }

    /// Stops at a bound that faults. The kernel itself reports that when it gets there, if it has all its arguments.
    fn ranges(
        &self,
        arguments: &[Argument<'_>],
        base: IndexBase,
        host: Host,
        passed: &mut Vec<Argument<'static>>,
    ) -> Result<Vec<Range<usize>>, Error> {
        let due = self.0.parameters.len() - arguments.len() - self.0.temporaries.len();
        let mut ranges = Vec::new();
        match host(Task::Bounds(
            Sizes::new(arguments),
            &Lane::new(),
            &mut ranges,
            passed,
        )) {
            Err(fault) if passed.len() < due => Err(fault.error(&self.0, base)),
            Err(fault)
                if fault
                    .site_among(self.0.sites)
                    .is_some_and(|site| site.cause == Cause::Stride) =>
            {
                Err(fault.error(&self.0, base))
            }
            _ => Ok(ranges),
        }
    }

    fn job(&'static self, slots: Vec<Slot>, base: IndexBase, host: Host) -> Work {
        Work::Inline(Arc::new(move |outcome| {
            let lane = Lane::new();
            // SAFETY: a job runs only while the stream holds the memory of its uses, which are these slots'.
            let arguments = unsafe { Arguments::new(&slots, base) };
            host(Task::Run(arguments, &lane, outcome))
                .map_err(|fault| lane.first(fault).error(&self.0, base))
        }))
    }

    #[cold]
    fn refuse(&self, cause: String) -> Error {
        Error::new(
            ErrorKind::InvalidArgument,
            format!("kernel `{}`: {cause}", self.name()),
        )
    }
}
