//! An ordered queue of work: it hands each call to a back end, or records it for a graph.

use std::ffi::c_void;
use std::fmt;
use std::panic::Location;
use std::sync::{Arc, Weak};

use super::explanation::Explanation;
use super::memory::{Access, Memory, Place};
use super::profile::Account;
use super::recording::Recorder;
use super::work::Command;
use super::{Caller, Device, Error, Outcome, Use, Work, blit, cpu, gpu, misdirected};

/// An ordered queue of work on one [`Device`]. A clone is the same queue.
///
/// After a kernel faults, later kernels are skipped until a wait reports the fault. A thread that
/// has not been told of a fault never gets what it spoiled as `Ok`, from any stream. Dropping the
/// last clone waits for the work that is still queued.
#[derive(Clone)]
pub struct Stream {
    device: Device,
    pub(super) queue: Arc<Queue>,
    /// The line that faults name instead of each kernel's own caller.
    pub(super) caller: Option<Caller>,
    /// Set inside [`Stream::explain`].
    pub(super) explanation: Option<Weak<Explanation>>,
}

pub(super) enum Queue {
    Cpu(cpu::Queue),
    Gpu(gpu::Queue),
    Recording(Recorder),
}

impl Device {
    /// A new queue of work.
    pub fn stream(&self) -> Result<Stream, Error> {
        let queue = match self.gpu {
            Some(gpu) => Queue::Gpu(gpu::Queue::new(gpu)?),
            None => Queue::Cpu(cpu::Queue::default()),
        };
        Ok(Stream::over(self, queue))
    }
}

impl Stream {
    pub(super) fn over(device: &Device, queue: Queue) -> Stream {
        Stream {
            device: device.clone(),
            queue: Arc::new(queue),
            caller: None,
            explanation: None,
        }
    }

    /// The same queue, on which faults name the line that called this. It carries a library
    /// routine's caller into closures and captures, where `#[track_caller]` does not reach.
    #[doc(hidden)]
    #[track_caller]
    pub fn for_caller(&self) -> Stream {
        let caller = self.caller.or(Some(Location::caller()));
        Stream {
            caller,
            ..self.clone()
        }
    }

    /// The same for all clones, and different for every other live stream.
    pub(super) fn identity(&self) -> usize {
        Arc::as_ptr(&self.queue).addr()
    }

    /// The device that the work runs on.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for all queued work. Reports the stream's fault, or else one that spoiled work which
    /// the calling thread queued here.
    pub fn synchronize(&self) -> Result<(), Error> {
        match &*self.queue {
            Queue::Cpu(queue) => queue.report(),
            Queue::Gpu(queue) => queue.synchronize(),
            Queue::Recording(_) => Err(Error::not_recordable("a wait")),
        }
    }

    /// Whether work is being recorded in a graph instead of run: inside [`Stream::capture`], or
    /// while the owner of a [wrapped](Stream::from_raw) stream captures it.
    pub fn is_capturing(&self) -> bool {
        match &*self.queue {
            Queue::Cpu(_) => false,
            // A stream that cannot be asked fails the caller's next call, with the cause.
            Queue::Gpu(queue) => queue.is_capturing().unwrap_or(false),
            Queue::Recording(_) => true,
        }
    }

    /// The `hipStream_t` or `CUstream`, on which another library can queue work in order with ours.
    /// Null on the CPU and inside [`Stream::capture`].
    ///
    /// To capture a stream with the vendor's own calls, [wrap](Stream::from_raw) it instead.
    pub fn as_raw(&self) -> *mut c_void {
        match &*self.queue {
            Queue::Gpu(queue) => queue.raw().as_ptr(),
            _ => std::ptr::null_mut(),
        }
    }

    /// Whether a kernel is known to have faulted, so that the next wait will report it. This does
    /// not wait, nor call the driver.
    #[doc(hidden)]
    pub fn has_fault(&self) -> bool {
        match &*self.queue {
            Queue::Cpu(queue) => queue.has_fault(),
            Queue::Gpu(queue) => queue.has_fault(),
            Queue::Recording(_) => false,
        }
    }

    /// Gives the fault that [`Stream::has_fault`] knows of, unless the calling thread has been told
    /// of it. This does not touch a wrapped stream, whose next wait still reports the fault.
    #[doc(hidden)]
    pub fn peek_fault(&self) -> Result<(), Error> {
        match &*self.queue {
            Queue::Cpu(queue) if queue.has_fault() => queue.report(),
            Queue::Gpu(queue) => queue.peek_fault(),
            _ => Ok(()),
        }
    }

    /// Queues one call of a kernel, which the program made at `caller`.
    ///
    /// # Safety
    /// `work` was made for this stream's device. Whenever and however often it runs, it touches
    /// only its scratch and `uses`, and writes only those that say so.
    #[doc(hidden)]
    pub unsafe fn submit(
        &self,
        kernel: &str,
        caller: Caller,
        uses: &[Use<'_>],
        work: Work,
    ) -> Result<(), Error> {
        let command = self.kernel_command(kernel, caller, uses, work)?;
        // SAFETY: the caller's promise.
        unsafe { self.enqueue(uses, command) }
    }

    /// Runs one call of a kernel, and gives its return value.
    ///
    /// # Safety
    /// As for [`Stream::submit`].
    #[doc(hidden)]
    pub unsafe fn submit_and_wait(
        &self,
        kernel: &str,
        caller: Caller,
        uses: &[Use<'_>],
        work: Work,
    ) -> Result<Outcome, Error> {
        let command = self.kernel_command(kernel, caller, uses, work)?;
        match &*self.queue {
            Queue::Cpu(queue) => {
                let mut outcome = [0; size_of::<Outcome>()];
                // SAFETY: the caller's promise.
                unsafe { queue.run(uses.iter().map(Access::from), &[command], &mut outcome)? };
                queue.report().map(|()| outcome)
            }
            // SAFETY: the caller's promise.
            Queue::Gpu(queue) => unsafe { queue.evaluate(uses, &command) },
            Queue::Recording(_) => Err(Error::not_recordable(&format!(
                "kernel `{kernel}` returns a value, and that wait"
            ))),
        }
    }

    /// Checks the arguments of a kernel's call, and makes its command.
    #[inline]
    fn kernel_command(
        &self,
        kernel: &str,
        caller: Caller,
        uses: &[Use<'_>],
        work: Work,
    ) -> Result<Command, Error> {
        self.check_devices(format_args!("kernel `{kernel}`"), uses)?;
        misdirected::note_launch(self.identity());
        Ok(Command::Kernel {
            work,
            caller: self.caller.unwrap_or(caller),
            account: Account::of(kernel, || self.device.label()),
        })
    }

    /// # Safety
    /// `command` touches only `uses`, which are on this stream's device.
    pub(super) unsafe fn enqueue(&self, uses: &[Use<'_>], command: Command) -> Result<(), Error> {
        let accesses = uses.iter().map(Access::from);
        match &*self.queue {
            Queue::Cpu(queue) => {
                // SAFETY: the caller's promise.
                unsafe { queue.run(accesses, &[command], &mut [0; size_of::<Outcome>()])? };
                // The caller can look at a lent slice with no wait that would tell of a fault.
                let is_seen = |used: &Use<'_>| used.region.memory.is_lent && used.mode.writes();
                if uses.iter().any(is_seen) {
                    queue.report()?;
                }
                Ok(())
            }
            Queue::Gpu(queue)
                if matches!(command, Command::Zero { .. }) && queue.is_capturing()? =>
            {
                // The stream's owner is recording a graph, in which a memset cannot be trusted.
                let kernel = blit::as_kernel(&self.device, &command)?;
                // SAFETY: the caller's promise, and the kernel touches the same bytes.
                unsafe { queue.run(accesses, &kernel) }
            }
            // SAFETY: the caller's promise.
            Queue::Gpu(queue) => unsafe { queue.run(accesses, &command) },
            Queue::Recording(recorder) => {
                if let Some(lent) = uses.iter().find(|used| used.region.memory.is_lent) {
                    return Err(Error::lent_to_graph(lent.name));
                }
                recorder.record(accesses, [command])
            }
        }
    }

    pub(super) fn check_devices(
        &self,
        call: impl fmt::Display,
        uses: &[Use<'_>],
    ) -> Result<(), Error> {
        for Use { name, region, .. } in uses {
            let theirs = region.memory.device();
            let ours = &self.device;
            if theirs != ours {
                return Err(Error::invalid(format!(
                    "{call}: `{name}` belongs to another device, {theirs}, and the stream to {ours}"
                )));
            }
        }
        Ok(())
    }

    /// Room for `len` values: zeros on the CPU, any bytes on a GPU.
    pub(super) fn allocate<T>(&self, len: usize) -> Result<Arc<Memory>, Error> {
        let bytes = len as u128 * size_of::<T>() as u128;
        if bytes > isize::MAX as u128 {
            return Err(Error::out_of_memory(bytes, &self.device));
        }
        let bytes = bytes as usize;
        let place = match (&*self.queue, self.device.gpu) {
            (Queue::Gpu(queue), _) => {
                queue.kept.forget_dropped();
                Place::Device(queue.allocate(bytes)?)
            }
            (_, Some(gpu)) => Place::Device(gpu::DeviceMemory::idle(gpu, bytes)?),
            (_, None) => Place::Host(cpu::HostMemory::zeroed(bytes)?),
        };
        Ok(Memory::new(place))
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
