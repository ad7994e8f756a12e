//! The loop of `Life::sweep` (life/kernel/circuit.rs) for AVX2: the same 62 gates, in a fixed order.
//!
//! The loop needs all 16 registers, and its speed depends on the order of its gates. This order comes from a search
//! that moved one instruction at a time and timed each result on a Zen 3, where it is 5% faster than the compiler's.

use std::arch::{asm, x86_64::__m256i};

use super::{Vector, vector::HasAvx2};

/// Sweeps `upper` and `lower` from their second column on, two columns a turn. Each result goes to `upper`, one column
/// behind the last that was read.
///
/// `top` is the state of the row at a B, and `bottom` that of the row at a C, in the order of their fields.
/// `V` must have 256 lanes.
#[inline(always)]
pub(crate) fn life_loop<V: Vector>(
    _: HasAvx2,
    top: [V; 4],
    bottom: [V; 6],
    upper: &mut [[V; 2]],
    lower: &[[V; 2]],
) {
    let (top, bottom) = (bytemuck::cast(top), bytemuck::cast(bottom));
    // SAFETY: the caller holds the proof that the CPU has AVX2.
    unsafe { with_avx2(top, bottom, bytemuck::cast_slice_mut(upper), bytemuck::cast_slice(lower)) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn with_avx2(top: [__m256i; 4], bottom: [__m256i; 6], upper: &mut [[__m256i; 2]], lower: &[[__m256i; 2]]) {
    let turns = upper.len().min(lower.len()).saturating_sub(1) / 2;
    if turns == 0 {
        return;
    }
    // A turn takes a left and a right column of four cells. They lie at these offsets, with the column behind them:
    //
    //              behind  left  right
    //   upper  w     -64     0    64
    //          x     -32    32    96      the top row
    //   lower  y     -64     0    64      the bottom row
    //          z            32    96
    //
    // Each comment names the column and the row, and then what the instruction makes.
    //
    // SAFETY: turn n, from 0, touches columns 2n to 2n + 2 of both slices, which have them. It writes only to `upper`.
    unsafe {
        asm!(
            "2:",
            "vmovdqu ymm6, [{upper} + 32]",         // left: x
            "vpxor ymm7, ymm6, [{lower}]",          // left: x ^ y
            "vpand ymm3, ymm7, [{lower} + 32]",     // left, bottom: (x ^ y) & z
            "vpxor ymm8, ymm7, [{lower} + 32]",     // left, bottom: p
            "vpxor ymm13, ymm1, ymm8",              // left, bottom: odd
            "vpxor ymm2, ymm5, ymm8",               // left, bottom: ab_differ
            "vpor ymm5, ymm2, ymm1",                // left, bottom: mixed
            "vpand ymm1, ymm6, [{lower}]",          // left: x & y
            "vpor ymm6, ymm13, [{lower} - 64]",     // left, bottom: odd | cell
            "vpxor ymm13, ymm7, [{upper}]",         // left, top: p
            "vpor ymm3, ymm1, ymm3",                // left, bottom: q
            "vpor ymm14, ymm14, ymm5",              // left, bottom: t | mixed
            "vpxor ymm15, ymm15, ymm3",             // left, bottom: s ^ outer_q
            "vpxor ymm14, ymm14, ymm4",             // left, bottom: (t | mixed) ^ g
            "vpxor ymm4, ymm9, ymm13",              // left, top: bc_differ
            "vpand ymm14, ymm14, ymm6",             // left, bottom: may_live
            "vpxor ymm15, ymm15, ymm5",             // left, bottom: must_die
            "vpand ymm7, ymm7, [{upper}]",          // left, top: (x ^ y) & w
            "vpor ymm5, ymm10, ymm4",               // left, top: mixed
            "vpxor ymm6, ymm5, ymm0",               // left, top: mixed ^ outer_q
            "vpor ymm0, ymm1, ymm7",                // left, top: q
            "vpand ymm7, ymm12, ymm0",              // left, top: g
            "vpxor ymm1, ymm12, ymm0",              // left, top: s
            "vpxor ymm10, ymm10, ymm13",            // left, top: odd
            "vpxor ymm12, ymm1, ymm9",              // left, top: t
            "vpor ymm9, ymm10, [{upper} - 32]",     // left, top: odd | cell
            "vpandn ymm10, ymm15, ymm14",           // left, bottom: the next cell
            "vmovdqu ymm15, [{upper} + 96]",        // right: x
            "vpor ymm14, ymm12, ymm5",              // left, top: t | mixed
            "vpxor ymm14, ymm14, ymm7",             // left, top: (t | mixed) ^ g
            "vpxor ymm5, ymm15, [{lower} + 64]",    // right: x ^ y
            "vpand ymm14, ymm14, ymm9",             // left, top: may_live
            "vpxor ymm6, ymm6, ymm1",               // left, top: must_die
            "vpxor ymm9, ymm5, [{upper} + 64]",     // right, top: p
            "vmovdqu [{upper} - 32], ymm10",        // left, bottom: store it
            "vpxor ymm10, ymm13, ymm9",             // right, top: ab_differ
            "vpor ymm13, ymm10, ymm4",              // right, top: mixed
            "vpandn ymm14, ymm6, ymm14",            // left, top: the next cell
            "vpor ymm12, ymm12, ymm13",             // right, top: t | mixed
            "vmovdqu [{upper} - 64], ymm14",        // left, top: store it
            "vpand ymm14, ymm5, [{lower} + 96]",    // right, bottom: (x ^ y) & z
            "vpxor ymm7, ymm12, ymm7",              // right, top: (t | mixed) ^ g
            "vpand ymm15, ymm15, [{lower} + 64]",   // right: x & y
            "vpxor ymm12, ymm4, ymm9",              // right, top: odd
            "vpor ymm4, ymm12, [{upper} + 32]",     // right, top: odd | cell
            "vpand ymm12, ymm5, [{upper} + 64]",    // right, top: (x ^ y) & w
            "vpor ymm12, ymm15, ymm12",             // right, top: q
            "vpxor ymm5, ymm5, [{lower} + 96]",     // right, bottom: p
            "vpxor ymm6, ymm2, ymm5",               // right, bottom: odd
            "vpand ymm4, ymm7, ymm4",               // right, top: may_live
            "vpxor ymm7, ymm1, ymm12",              // right, top: s ^ outer_q
            "vpxor ymm1, ymm8, ymm5",               // right, bottom: bc_differ
            "vpxor ymm7, ymm7, ymm13",              // right, top: must_die
            "vpor ymm2, ymm2, ymm1",                // right, bottom: mixed
            "vpxor ymm13, ymm2, ymm11",             // right, bottom: mixed ^ outer_q
            "vpor ymm11, ymm15, ymm14",             // right, bottom: q
            "vpandn ymm7, ymm7, ymm4",              // right, top: the next cell
            "vpxor ymm15, ymm3, ymm11",             // right, bottom: s
            "vpxor ymm14, ymm15, ymm8",             // right, bottom: t
            "vpor ymm8, ymm14, ymm2",               // right, bottom: t | mixed
            "vpor ymm2, ymm6, [{lower}]",           // right, bottom: odd | cell
            "vpand ymm4, ymm3, ymm11",              // right, bottom: g
            "vpxor ymm3, ymm8, ymm4",               // right, bottom: (t | mixed) ^ g
            "vpand ymm3, ymm3, ymm2",               // right, bottom: may_live
            "vmovdqu [{upper}], ymm7",              // right, top: store it
            "vpxor ymm7, ymm13, ymm15",             // right, bottom: must_die
            "vpandn ymm7, ymm7, ymm3",              // right, bottom: the next cell
            "vmovdqu [{upper} + 32], ymm7",         // right, bottom: store it
            // Unlike 128, -128 fits in one byte of an instruction.
            "sub {upper}, -128",
            "sub {lower}, -128",
            "dec {turns}",
            "jnz 2b",
            upper = inout(reg) upper.as_mut_ptr().add(1) => _,
            lower = inout(reg) lower.as_ptr().add(1) => _,
            turns = inout(reg) turns => _,
            inout("ymm0") top[0] => _,
            inout("ymm9") top[1] => _,
            inout("ymm12") top[2] => _,
            inout("ymm10") top[3] => _,
            inout("ymm15") bottom[0] => _,
            inout("ymm14") bottom[1] => _,
            inout("ymm4") bottom[2] => _,
            inout("ymm1") bottom[3] => _,
            inout("ymm5") bottom[4] => _,
            inout("ymm11") bottom[5] => _,
            out("ymm2") _,
            out("ymm3") _,
            out("ymm6") _,
            out("ymm7") _,
            out("ymm8") _,
            out("ymm13") _,
            options(nostack),
        );
    }
}
