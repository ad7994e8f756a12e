//! A loop of XORs that touches no memory, to find how many gates a core can do.
#![allow(unsafe_code)]

/// This many chains of XORs are independent of each other, which keeps every unit of a core busy.
const CHAINS: usize = 14;
/// The loop's own instructions come once for this many gates of each chain.
const UNROLLED: usize = 4;

/// Defines a function that does `rounds` rounds, and returns their gates. The compiler cannot see through the assembly,
/// so it leaves each of them in.
macro_rules! gates {
    ($(#[$attribute:meta])* fn $name:ident: $vector:ty, $register:ident, $instruction:literal) => {
        $(#[$attribute])*
        fn $name(rounds: u64) -> f64 {
            // SAFETY: any bits are a valid vector.
            let [other, mut chains @ ..]: [$vector; CHAINS + 1] = std::hint::black_box(unsafe { std::mem::zeroed() });
            for _ in 0..rounds {
                for _ in 0..UNROLLED {
                    for chain in &mut chains {
                        // SAFETY: the instruction changes one register, and the function is compiled for a CPU that has it.
                        unsafe {
                            std::arch::asm!($instruction, inout($register) *chain, in($register) other, options(nomem, nostack));
                        }
                    }
                }
            }
            (8 * size_of::<$vector>() * CHAINS * UNROLLED) as f64 * rounds as f64
        }
    };
}

#[cfg(target_arch = "x86_64")]
gates!(#[target_feature(enable = "avx2")] fn avx2: std::arch::x86_64::__m256i, ymm_reg, "vpxor {0}, {0}, {1}");
#[cfg(target_arch = "x86_64")]
gates!(fn sse2: std::arch::x86_64::__m128i, xmm_reg, "pxor {0}, {1}");
#[cfg(target_arch = "aarch64")]
gates!(fn neon: std::arch::aarch64::uint8x16_t, vreg, "eor {0:v}.16b, {0:v}.16b, {1:v}.16b");

/// Does `rounds` rounds on vectors of up to 256 bits, and returns their one-bit gates.
#[cfg(target_arch = "x86_64")]
pub fn run(rounds: u64) -> f64 {
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        unsafe { avx2(rounds) }
    } else {
        sse2(rounds)
    }
}

#[cfg(target_arch = "aarch64")]
pub fn run(rounds: u64) -> f64 {
    neon(rounds)
}

/// Other CPUs have only the portable kernel, and get plain words.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn run(rounds: u64) -> f64 {
    let mut chains = [0u64; CHAINS * UNROLLED];
    for round in 0..rounds {
        chains = std::hint::black_box(chains.map(|chain| chain ^ round));
    }
    (8 * size_of_val(&chains)) as f64 * rounds as f64
}
