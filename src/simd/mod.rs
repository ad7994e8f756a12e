//! Vectors of bits for each instruction set, and the choice among them.
//!
//! Hot loops are written once, as a [`Task`] generic over [`Vector`], and [`Isa::run`] compiles them for
//! each instruction set. The vector types are private to this module, so code that can name one is already
//! running on a CPU that has it. Nothing here uses the rest of the crate.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bits;
mod digits;
mod masks;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
mod prefetch;
pub(crate) mod program;
#[cfg(test)]
mod simulated512;
mod transpose;
mod vector;

pub(crate) use bits::{pack_64, unpack_64};
pub(crate) use digits::{gather_words, numbers_of, values_of_eight};
pub(crate) use masks::ByteMasks;
pub(crate) use prefetch::{prefetch, prefetch_one};
pub(crate) use transpose::transpose;
pub(crate) use vector::{CacheLine, Vector};

/// The instruction sets that there are vectors for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "no target has all of them")]
pub(crate) enum InstructionSet {
    Portable,
    Neon,
    Avx2,
    Avx512,
    /// The lanes and gates of AVX-512 in plain Rust, so that tests reach its code on any CPU.
    #[cfg(test)]
    Simulated512,
}

/// A computation that can run on any kind of vector.
pub(crate) trait Task {
    type Output;

    /// This, and all that it calls on vectors, must be `#[inline(always)]`: only code that is inlined into
    /// [`Isa::run`] gets the instruction set. That goes for closures too.
    fn run<V: Vector>(self) -> Self::Output;
}

/// An instruction set that this CPU has: to hold one is the proof.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Isa(InstructionSet);

impl Isa {
    /// All that this CPU has, slowest first.
    pub fn detected() -> Vec<Self> {
        Self::each_detected().collect()
    }

    pub fn fastest() -> Self {
        Self::each_detected().last().unwrap_or(Self(InstructionSet::Portable))
    }

    fn each_detected() -> impl Iterator<Item = Self> {
        let all = [
            (InstructionSet::Portable, true),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            (InstructionSet::Neon, std::arch::is_aarch64_feature_detected!("neon")),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx2, avx2::detected()),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx512, avx512::detected()),
        ];
        all.into_iter().filter(|&(_, is_detected)| is_detected).map(|(set, _)| Self(set))
    }

    /// All that a test can run on: those of this CPU, and after the portable one the simulation of AVX-512.
    #[cfg(test)]
    pub fn available() -> Vec<Self> {
        let mut all = Self::detected();
        all.insert(1, Self(InstructionSet::Simulated512));
        all
    }

    pub fn instruction_set(self) -> InstructionSet {
        self.0
    }

    /// The bits in one vector.
    pub fn lanes(self) -> usize {
        struct CountLanes;
        impl Task for CountLanes {
            type Output = usize;
            fn run<V: Vector>(self) -> usize {
                V::LANES
            }
        }
        self.run(CountLanes)
    }

    pub fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: an `Isa` comes from `detected`, which has checked its features.
            InstructionSet::Avx2 => unsafe { avx2::run(task) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            InstructionSet::Avx512 => unsafe { avx512::run(task) },
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            // SAFETY: as above.
            InstructionSet::Neon => unsafe { neon::run(task) },
            #[cfg(test)]
            InstructionSet::Simulated512 => simulated512::run(task),
            _ => portable::run(task),
        }
    }
}
