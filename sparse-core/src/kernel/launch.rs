//! From a launcher's arguments to work on a stream.

use std::borrow::Cow;
use std::panic::Location;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    Argument, Fault, Kernel, Links, Output, Parts, Returned, Slot, Variant, explain, temporaries,
};
use crate::host::{Arguments, Lane, Sizes};
use crate::number::Type;
use crate::runtime::{Outcome, Use, Work};
use crate::schedule::{Arena, Plan, Shape, Staging, grids};
use crate::{Error, ErrorKind, IndexBase, Stream};

/// A kernel's Rust code for one choice of types. It is one function, so that all its tasks share what rustc infers.
pub type Host = for<'a> fn(Task<'a>) -> Result<(), Fault>;

/// The most that a kernel's local arrays may take. A thread has 2 MiB of stack by default, and an unoptimised build holds
/// about five copies of an array that a parallel loop captures.
const MAX_LOCAL_BYTES: usize = 64 << 10;

/// What a [`Host`] is called for.
pub enum Task<'a> {
    /// To define the types and constants that the HIP text leaves open.
    Link(&'a mut Links),
    /// To choose the stages and their ranges from the arguments' lengths and values.
    Plan(Sizes<'a>, &'a mut Plan),
    /// To run on the CPU.
    Run(Arguments<'a>, &'a Lane, &'a Output, &'a mut Outcome),
    /// To run on the calling thread, in the order of its text. A debugger leaves out what is behind a reference when it
    /// lists the variables, and gdb 13 crashes on `Arguments`.
    RunInOrder(&'a Arguments<'a>, &'a Output, &'a mut Outcome),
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
    pub fn evaluate<R: Parts<Tuple: Returned>>(
        &'static self,
        stream: &Stream,
        types: &[Type],
        base: Option<IndexBase>,
        arguments: &[Argument<'_>],
        host: Host,
    ) -> Result<R, Error> {
        let outcome = self.wait(stream, types, base, arguments, host)?;
        let mut slots = outcome.as_chunks().0.iter().copied();
        Ok(R::join(Returned::read(&mut slots)))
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
        let variant = self.variant_for(types, base, host)?;
        let base = base.unwrap_or_default();
        self.check_offsets(arguments, base)?;
        self.check_locals(variant)?;
        let gpu = stream.device().gpu();
        let mut plan = Plan::new(gpu.is_some());
        host(Task::Plan(Sizes::new(arguments), &mut plan))
            .map_err(|fault| fault.error(&self.0, base))?;

        let given = arguments.len();
        let memory = temporaries::allocate(stream, variant, arguments, &plan)?;
        let mut arena =
            gpu.and_then(|gpu| Arena::of(stream.device(), gpu, self.0.stages, &plan, arguments));
        let arena_memory = arena
            .as_mut()
            .map(|arena| arena.allocate(stream))
            .transpose()?;
        // Most kernels have no temporaries, and are spared the copy.
        let mut arguments = Cow::Borrowed(arguments);
        if gpu.is_some() && given < self.0.parameters.len() {
            let all = arguments.to_mut();
            all.resize(self.0.parameters.len(), Argument::temporary(None, 1, 0));
            for (wanted, words) in &memory {
                all[wanted.position] = Argument::temporary(Some(words), wanted.width, wanted.len);
            }
            if let (Some(arena), Some(last)) = (arena, all.last_mut()) {
                // If its length were in bytes, it would count as the call's largest array and decide its shape.
                *last = Argument::temporary(arena_memory.as_ref(), 1, arena.mebibytes());
            }
        }
        if gpu.is_some() && self.0.prints {
            let origin = Argument::value(variant.origin(base).number());
            arguments.to_mut().push(origin);
        }

        let work = match gpu {
            Some(gpu) => {
                let call = Staging {
                    device: stream.device(),
                    gpu,
                    variant,
                    shape: Shape::of(self.0.stages, &arguments, &plan),
                    stages: self.0.stages,
                    arguments: &arguments,
                    base,
                    arena,
                };
                let (steps, scratch_bytes) = grids(&call, &plan)?;
                if let Some(explanation) = stream.explanation() {
                    let lines = explain::lines(&self.0, &call, &plan, &steps);
                    explanation.add(&heading(variant, stream), lines.iter().map(String::as_str));
                }
                Work::Gpu {
                    steps,
                    scratch_bytes,
                    origin: variant.origin(base),
                }
            }
            None => {
                let slots = arguments.iter().map(Argument::slot).collect();
                self.job(stream, variant, slots, base, host)
            }
        };
        let mut uses = SmallVec::<[Use<'_>; 16]>::new();
        for (position, (argument, name)) in arguments.iter().zip(self.0.parameters).enumerate() {
            let is_filled = position >= given || plan.filled.contains(&position);
            argument
                .uses(name, is_filled)
                .for_each(|used| uses.push(used));
        }
        submit(&uses, work)
    }

    fn variant_for(
        &'static self,
        types: &[Type],
        base: Option<IndexBase>,
        host: Host,
    ) -> Result<&'static Variant, Error> {
        let mut row = 0;
        for (members, ty) in self.0.generics.iter().zip(types) {
            let member = members.iter().position(|member| *member == ty.name);
            row = row * members.len()
                + member
                    .ok_or_else(|| self.refuse(format!("it has no variant for `{}`", ty.name)))?;
        }
        let row = base.map_or(row, |base| 2 * row + base.first());
        self.variant_at(row, host).ok_or_else(|| {
            let name = self.0.rows[row].name;
            self.refuse(format!("there is no variant `{name}`, since `as` would turn a complex number into a real one"))
        })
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

    fn job(
        &'static self,
        stream: &Stream,
        variant: &Variant,
        slots: Vec<Slot>,
        base: IndexBase,
        host: Host,
    ) -> Work {
        let is_serial = stream.device().is_serial();
        let explaining = stream.explanation();
        let explaining = explaining.map(|own| Box::new((own, heading(variant, stream))));
        Work::Inline(Arc::new(move |outcome| {
            let lane = Lane::new();
            let output = Output::new(is_serial, explaining.is_some());
            // SAFETY: a job runs only while the stream holds the memory of its uses, which are these slots'.
            let arguments = unsafe { Arguments::new(&slots, base) };
            let result = if is_serial {
                output.note("The body runs in its serial order, on the calling thread.");
                host(Task::RunInOrder(&arguments, &output, outcome))
            } else {
                host(Task::Run(arguments, &lane, &output, outcome))
            };
            output.finish();
            if let Some((explanation, heading)) = explaining.as_deref() {
                explanation.add(heading, output.notes());
            }
            result.map_err(|fault| output.error(lane.first(fault), &self.0, base))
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

/// The first line of a launch's explanation.
fn heading(variant: &Variant, stream: &Stream) -> String {
    format!("`{}` on {}:", variant.name(), stream.device())
}
