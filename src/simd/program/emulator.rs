//! For tests: runs the instructions that are emitted for AVX-512 on any CPU. Any other instruction panics, and so does
//! an address outside the cells and the slots.

use iced_x86::{Code, Instruction, OpKind, Register};

use crate::simd::{Vector, simulated512::Simulated512};

/// The made-up addresses of the cells and of the slots are the first and the second multiple of this.
const REGION_BYTES: u64 = 1 << 40;
const VECTOR_BYTES: u64 = size_of::<Simulated512>() as u64;
const SYSTEM_V_ARGUMENTS: [Register; 6] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];

/// Calls the function in `listing`. `memory` is the cells and the slots, and `starts` are the indices of the rows.
pub(super) fn call(
    listing: &[Instruction],
    memory: [&mut [Simulated512]; 2],
    starts: [usize; 3],
    stride_bytes: usize,
    turns: usize,
) {
    // No program may count on what a register holds at its start.
    let mut cpu = Emulator { integers: [0xdead_beef; 16], vectors: [Simulated512::splat(0xa5); 32], memory };
    let [first, second, third] = starts.map(|start| REGION_BYTES + start as u64 * VECTOR_BYTES);
    let arguments = [first, second, third, stride_bytes as u64, turns as u64, 2 * REGION_BYTES];
    for (register, argument) in SYSTEM_V_ARGUMENTS.into_iter().zip(arguments) {
        *cpu.integer(register) = argument;
    }
    cpu.run(listing);
}

struct Emulator<'a> {
    integers: [u64; 16],
    vectors: [Simulated512; 32],
    memory: [&'a mut [Simulated512]; 2],
}

impl Emulator<'_> {
    fn run(&mut self, listing: &[Instruction]) {
        let mut zero_flag = false;
        let mut next = 0;
        loop {
            let instruction = &listing[next];
            next += 1;
            match instruction.code() {
                Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8 => {
                    let a = *self.vector(instruction, 0);
                    let b = *self.vector(instruction, 1);
                    let c = *self.vector(instruction, 2);
                    *self.vector(instruction, 0) =
                        Simulated512::gate_of_three(instruction.immediate8(), a, b, c);
                }
                Code::EVEX_Vmovdqu64_zmm_k1z_zmmm512 | Code::EVEX_Vmovdqu64_zmmm512_k1z_zmm => {
                    *self.vector(instruction, 0) = *self.vector(instruction, 1);
                }
                Code::Mov_r64_rm64 => {
                    *self.integer(instruction.op0_register()) = *self.integer(instruction.op1_register());
                }
                Code::Jne_rel32_64 if zero_flag => {}
                Code::Jne_rel32_64 => {
                    let target = listing.binary_search_by_key(&instruction.near_branch64(), Instruction::ip);
                    next = target.expect("a jump goes to the start of an instruction");
                }
                Code::Retnq => return,
                _ => zero_flag = self.calculate(instruction) == 0,
            }
        }
    }

    /// Runs an instruction of integer arithmetic, and returns its result.
    fn calculate(&mut self, instruction: &Instruction) -> u64 {
        let (first, second) = (*self.integer(instruction.op0_register()), instruction.op1_register());
        let result = match instruction.code() {
            Code::Xor_r64_rm64 => first ^ *self.integer(second),
            Code::Add_r64_rm64 => first.wrapping_add(*self.integer(second)),
            Code::Sub_r64_rm64 => first.wrapping_sub(*self.integer(second)),
            Code::Dec_rm64 => first.wrapping_sub(1),
            other => panic!("{other:?} is not emulated"),
        };
        *self.integer(instruction.op0_register()) = result;
        result
    }

    fn integer(&mut self, register: Register) -> &mut u64 {
        &mut self.integers[register as usize - Register::RAX as usize]
    }

    /// The register or the memory that an operand names.
    #[inline]
    fn vector(&mut self, instruction: &Instruction, operand: u32) -> &mut Simulated512 {
        if instruction.op_kind(operand) == OpKind::Register {
            return &mut self.vectors[instruction.op_register(operand) as usize - Register::ZMM0 as usize];
        }
        let mut address = *self.integer(instruction.memory_base()) + instruction.memory_displacement64();
        if instruction.memory_index() != Register::None {
            address +=
                *self.integer(instruction.memory_index()) * u64::from(instruction.memory_index_scale());
        }
        assert!(address.is_multiple_of(VECTOR_BYTES));
        &mut self.memory[(address / REGION_BYTES - 1) as usize]
            [(address % REGION_BYTES / VECTOR_BYTES) as usize]
    }
}
