//! Vectors of bits for each instruction set, and the choice among them.
//!
//! Hot loops are written once, as a [`Task`] generic over [`Vector`], and [`Isa::run`] compiles them for
//! each instruction set. The vector types are private to this module, so code that can name one is already
//! running on a CPU that has it.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod digits;
#[cfg(target_arch = "x86_64")]
mod life_loop;
mod masks;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
mod prefetch;
pub(crate) mod program;
mod transpose;
mod vector;

pub(crate) use digits::{gather_words, numbers_of, values_of_eight};
#[cfg(target_arch = "x86_64")]
pub(crate) use life_loop::life_loop;
pub(crate) use masks::ByteMasks;
pub(crate) use prefetch::prefetch;
pub(crate) use transpose::transpose;
pub(crate) use vector::{Line, Vector};

use crate::{Error, Result, display::named_enum};

named_enum! {
    /// The instruction set that a job computes with.
    #[derive(Default)]
    pub enum Kernel as "kernel" {
        /// The fastest that this CPU has.
        #[default]
        Auto = "auto",
        /// Plain Rust, for any CPU.
        Portable = "portable",
        /// x86-64 with AVX2.
        Avx2 = "avx2",
        /// x86-64 with AVX-512 F and BW.
        Avx512 = "avx512",
        /// 64-bit Arm.
        Neon = "neon",
    }
}

/// A computation that can run on any kind of vector.
pub(crate) trait Task {
    type Output;

    /// This, and all that it calls on vectors, must be `#[inline(always)]`: only code that is inlined into
    /// [`Isa::run`] gets the instruction set. So keep vectors out of closures.
    fn run<V: Vector>(self) -> Self::Output;
}

/// An instruction set that this CPU has: to hold one is the proof.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Isa(Kernel);

impl Isa {
    /// All that this CPU has, slowest first.
    pub fn available() -> Vec<Self> {
        let kernels = [
            (Kernel::Portable, true),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            (Kernel::Neon, std::arch::is_aarch64_feature_detected!("neon")),
            #[cfg(target_arch = "x86_64")]
            (Kernel::Avx2, avx2::detected()),
            #[cfg(target_arch = "x86_64")]
            (Kernel::Avx512, avx512::detected()),
        ];
        kernels.into_iter().filter(|&(_, detected)| detected).map(|(kernel, _)| Self(kernel)).collect()
    }

    pub fn choose(kernel: Kernel) -> Result<Self> {
        let available = Self::available();
        available.iter().rfind(|isa| kernel == Kernel::Auto || kernel == isa.0).copied().ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|isa| isa.0.to_string()).collect();
            Error::options(format!("this CPU cannot run --kernel {kernel}; it has {}", names.join(", ")))
        })
    }

    pub fn kernel(self) -> Kernel {
        self.0
    }

    /// The bits in one vector.
    pub fn lanes(self) -> usize {
        struct Lanes;
        impl Task for Lanes {
            type Output = usize;
            fn run<V: Vector>(self) -> usize {
                V::LANES
            }
        }
        self.run(Lanes)
    }

    pub fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: an `Isa` comes from `available`, which has detected its features.
            Kernel::Avx2 => unsafe { avx2::run(task) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Kernel::Avx512 => unsafe { avx512::run(task) },
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            // SAFETY: as above.
            Kernel::Neon => unsafe { neon::run(task) },
            _ => portable::run(task),
        }
    }
}
