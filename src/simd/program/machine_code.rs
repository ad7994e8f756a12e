//! A network as machine code. Its memory is first writable and then executable, never both.

use memmap2::{Mmap, MmapMut};

use super::{
    ThreeRows,
    network::Network,
    registers::Registers,
    schedule::Schedule,
    ternary,
    x86::{Assembler, VectorWidth},
};
use crate::simd::{InstructionSet, Isa, Vector};

/// A turn makes many columns, so that little is carried over, unless its code would then outgrow the caches.
const MOST_TURN_GATES: usize = 640;

/// The convention is the same on every system. On Windows the compiler saves xmm6 to xmm15, rsi and rdi around the call.
/// The caller's unwind data covers those. The code never moves the stack pointer, so it needs no such data and no probes.
type StepRowFn<V> = unsafe extern "sysv64" fn(*mut V, *const V, *const V, usize, usize, *mut V);

pub(super) struct MachineCode {
    code: Mmap,
    width: VectorWidth,
    pub turn_columns: usize,
    pub slots: usize,
    /// The instructions to emulate instead, if they are for the simulation of AVX-512.
    #[cfg(test)]
    emulated: Option<Vec<iced_x86::Instruction>>,
}

impl MachineCode {
    /// There is none for other instruction sets, or where the system refuses executable memory.
    pub fn new(network: &Network, isa: Isa) -> Option<Self> {
        let gate_inputs = |node| network.gate_at(node).map_or(vec![], |gate| gate.inputs.to_vec());
        let (width, inputs) = match isa.instruction_set() {
            InstructionSet::Avx2 => (VectorWidth::Avx2, (0..network.node_count()).map(gate_inputs).collect()),
            InstructionSet::Avx512 => (VectorWidth::Avx512, ternary::inputs_of_nodes(network)),
            #[cfg(test)]
            InstructionSet::Simulated512 => (VectorWidth::Avx512, ternary::inputs_of_nodes(network)),
            _ => return None,
        };
        let fits = |columns: &usize| columns * network.gate_count() <= MOST_TURN_GATES;
        let turn_columns = [8, 4].into_iter().find(fits).unwrap_or(2);
        let Schedule { start, turn, carried } = Schedule::new(network, &inputs, turn_columns);
        let mut assembler = Assembler::new(width);
        let start_slots = Registers::assemble(&start, carried.len(), &[], network, &mut assembler);
        let turn_start = assembler.len;
        let turn_slots = Registers::assemble(&turn, carried.len(), &carried, network, &mut assembler);
        let bytes = assembler.finish(turn_start);
        let mut code = MmapMut::map_anon(bytes.len()).ok()?;
        code.copy_from_slice(&bytes);
        let code = code.make_exec().ok()?;
        #[cfg(windows)]
        // SAFETY: the range is that of `code`. Windows asks for this call after any code is written.
        unsafe {
            use windows_sys::Win32::System::{
                Diagnostics::Debug::FlushInstructionCache, Threading::GetCurrentProcess,
            };
            FlushInstructionCache(GetCurrentProcess(), code.as_ptr().cast(), code.len());
        }
        Some(Self {
            code,
            width,
            turn_columns,
            slots: start_slots.max(turn_slots),
            #[cfg(test)]
            emulated: (isa.instruction_set() == InstructionSet::Simulated512).then_some(assembler.listing),
        })
    }

    #[inline(always)]
    pub fn step_row<V: Vector>(&self, cells: &mut [V], rows: ThreeRows, slots: &mut [V]) {
        let ThreeRows { starts: [first, second, third], stride, results } = rows;
        let reach = results.checked_add(1).and_then(|columns| columns.checked_mul(stride));
        let end = reach.and_then(|reach| reach.checked_add(first.max(second).max(third)));
        assert!(end.is_some_and(|end| end < cells.len()) && slots.len() >= self.slots);
        assert!(
            size_of::<V>() == self.width.bytes() && results > 0 && results & (self.turn_columns - 1) == 0
        );
        let stride_bytes = stride * size_of::<V>();
        let turns = results >> self.turn_columns.trailing_zeros();
        #[cfg(test)]
        if let Some(listing) = &self.emulated {
            let memory = [cells, &mut slots[..self.slots]].map(bytemuck::cast_slice_mut);
            return super::emulator::call(listing, memory, rows.starts, stride_bytes, turns);
        }
        let cells = cells.as_mut_ptr();
        // SAFETY: the code is a function of this type, for an instruction set that the CPU has. It reads `results + 2`
        // columns of each row, writes all but the outer two of the first, and uses `self.slots` slots. All that was just
        // found to lie within the slices.
        unsafe {
            let step_row: StepRowFn<V> = std::mem::transmute(self.code.as_ptr());
            step_row(
                cells.add(first),
                cells.add(second),
                cells.add(third),
                stride_bytes,
                turns,
                slots.as_mut_ptr(),
            );
        }
    }
}
