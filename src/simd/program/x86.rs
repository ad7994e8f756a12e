//! Encodes the few instructions that a program needs, for AVX2 and AVX-512.
//!
//! They make a System V function. Its arguments are pointers to the three rows, the bytes from column to column, the
//! number of turns of its loop, and a pointer to the *slots*: vectors in memory for what does not stay in a register.

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};

use super::network::Op;

const ROWS: [Register; 3] = [Register::RDI, Register::RSI, Register::RDX];
const STRIDE: Register = Register::RCX;
const TURNS: Register = Register::R8;
const SLOTS: Register = Register::R9;
/// The offset of the present column in each row.
const OFFSET: Register = Register::RAX;
/// The first row, less one column.
const RESULTS: Register = Register::R10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum VectorWidth {
    Avx2,
    Avx512,
}

impl VectorWidth {
    pub fn registers(self) -> usize {
        self.pick(16, 32)
    }

    pub fn bytes(self) -> usize {
        self.pick(32, 64)
    }

    fn pick<T>(self, for_avx2: T, for_avx512: T) -> T {
        match self {
            Self::Avx2 => for_avx2,
            Self::Avx512 => for_avx512,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(usize),
    Slot(usize),
}

pub(super) struct Assembler {
    pub width: VectorWidth,
    encoder: Encoder,
    /// The bytes so far.
    pub len: u64,
    /// The instructions so far, each with its address.
    #[cfg(test)]
    pub listing: Vec<Instruction>,
}

impl Assembler {
    pub fn new(width: VectorWidth) -> Self {
        let mut assembler = Self {
            width,
            encoder: Encoder::new(64),
            len: 0,
            #[cfg(test)]
            listing: vec![],
        };
        assembler.put(Instruction::with2(Code::Xor_r64_rm64, OFFSET, OFFSET));
        assembler.put(Instruction::with2(Code::Mov_r64_rm64, RESULTS, ROWS[0]));
        assembler.put(Instruction::with2(Code::Sub_r64_rm64, RESULTS, STRIDE));
        assembler
    }

    /// Ends the loop that began after `turn_start` bytes, and the function.
    pub fn finish(&mut self, turn_start: u64) -> Vec<u8> {
        self.put(Instruction::with1(Code::Dec_rm64, TURNS));
        self.put(Instruction::with_branch(Code::Jne_rel32_64, turn_start));
        self.put(Ok(Instruction::with(Code::Retnq)));
        self.encoder.take_buffer()
    }

    fn put(&mut self, instruction: Result<Instruction, IcedError>) {
        let mut instruction = instruction.expect("the operands fit their instruction");
        instruction.set_ip(self.len);
        self.len +=
            self.encoder.encode(&instruction, self.len).expect("the instruction has an encoding") as u64;
        #[cfg(test)]
        self.listing.push(instruction);
    }

    fn vector(&self, register: usize) -> Register {
        self.width.pick(Register::YMM0, Register::ZMM0) + register as u32
    }

    fn slot(&self, slot: usize) -> MemoryOperand {
        MemoryOperand::with_base_displ(SLOTS, (slot * self.width.bytes()) as i64)
    }

    fn load_code(&self) -> Code {
        self.width.pick(Code::VEX_Vmovdqu_ymm_ymmm256, Code::EVEX_Vmovdqu64_zmm_k1z_zmmm512)
    }

    fn store(&mut self, place: MemoryOperand, register: usize) {
        let code = self.width.pick(Code::VEX_Vmovdqu_ymmm256_ymm, Code::EVEX_Vmovdqu64_zmmm512_k1z_zmm);
        self.put(Instruction::with2(code, place, self.vector(register)));
    }

    pub fn next_column(&mut self) {
        self.put(Instruction::with2(Code::Add_r64_rm64, OFFSET, STRIDE));
    }

    pub fn load_row(&mut self, register: usize, row: usize) {
        let place = MemoryOperand::with_base_index(ROWS[row], OFFSET);
        self.put(Instruction::with2(self.load_code(), self.vector(register), place));
    }

    pub fn store_result(&mut self, register: usize) {
        self.store(MemoryOperand::with_base_index(RESULTS, OFFSET), register);
    }

    pub fn store_slot(&mut self, slot: usize, register: usize) {
        self.store(self.slot(slot), register);
    }

    pub fn copy(&mut self, register: usize, from: Operand) {
        let (code, target) = (self.load_code(), self.vector(register));
        self.put(match from {
            Operand::Register(from) => Instruction::with2(code, target, self.vector(from)),
            Operand::Slot(slot) => Instruction::with2(code, target, self.slot(slot)),
        });
    }

    /// For AVX2.
    pub fn all_ones(&mut self, register: usize) {
        let target = self.vector(register);
        self.put(Instruction::with3(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, target, target, target));
    }

    /// For AVX2. `AndNot` inverts the `first`.
    pub fn gate_of_two(&mut self, op: Op, register: usize, first: usize, last: Operand) {
        let code = match op {
            Op::And => Code::VEX_Vpand_ymm_ymm_ymmm256,
            Op::Or => Code::VEX_Vpor_ymm_ymm_ymmm256,
            Op::Xor => Code::VEX_Vpxor_ymm_ymm_ymmm256,
            Op::AndNot => Code::VEX_Vpandn_ymm_ymm_ymmm256,
        };
        let (target, first) = (self.vector(register), self.vector(first));
        self.put(match last {
            Operand::Register(last) => Instruction::with3(code, target, first, self.vector(last)),
            Operand::Slot(slot) => Instruction::with3(code, target, first, self.slot(slot)),
        });
    }

    /// For AVX-512. The `register` holds the first operand, and gets the result.
    pub fn gate_of_three(&mut self, table: u8, register: usize, second: usize, third: Operand) {
        let code = Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8;
        let (target, second, table) = (self.vector(register), self.vector(second), u32::from(table));
        self.put(match third {
            Operand::Register(third) => Instruction::with4(code, target, second, self.vector(third), table),
            Operand::Slot(slot) => Instruction::with4(code, target, second, self.slot(slot), table),
        });
    }
}
