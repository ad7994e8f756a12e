//! Decides which values lie in registers, and turns a schedule into instructions. When all registers are taken, the value
//! that is needed latest goes to a slot in memory.

use rustc_hash::FxHashMap;

use super::{
    network::{Network, Op, Wire},
    schedule::Action,
    ternary,
    x86::{Assembler, Operand, VectorWidth},
};

pub(super) struct Registers<'a> {
    network: &'a Network,
    assembler: &'a mut Assembler,
    held: Vec<Option<Wire>>,
    slot_of: FxHashMap<Wire, usize>,
    slots: usize,
    /// For each value, the actions that have yet to read it, the next one last.
    readers: FxHashMap<Wire, Vec<usize>>,
}

impl<'a> Registers<'a> {
    /// Assembles `actions`, and returns the number of slots that they take. The first slots are for carried values, and
    /// those of `in_slots` are there already.
    pub fn assemble(
        actions: &[Action],
        carried_count: usize,
        in_slots: &[Wire],
        network: &'a Network,
        assembler: &'a mut Assembler,
    ) -> usize {
        let mut readers = FxHashMap::<_, Vec<_>>::default();
        for (index, action) in actions.iter().enumerate().rev() {
            for &value in action.reads() {
                readers.entry(value).or_default().push(index);
            }
        }
        let held = vec![None; assembler.width.registers()];
        let slot_of = in_slots.iter().copied().zip(0..).collect();
        let mut registers = Self { network, assembler, held, slot_of, slots: carried_count, readers };
        for action in actions {
            registers.perform(action);
        }
        registers.slots
    }

    fn perform(&mut self, action: &Action) {
        match *action {
            Action::Load(value) if self.readers.contains_key(&value) => {
                let register = self.vacate(&[]);
                self.assembler.load_row(register, value.node);
                self.held[register] = Some(value);
            }
            Action::Load(_) => {}
            Action::Make(value, ref inputs) => {
                let register = match self.assembler.width {
                    VectorWidth::Avx2 => self.make_of_two(value, inputs),
                    VectorWidth::Avx512 => self.make_of_three(value, inputs),
                };
                self.held[register] = Some(value);
            }
            Action::Store(value) => {
                let register = self.fetch(value, &[]);
                self.assembler.store_result(register);
                self.note_read(&[value]);
            }
            Action::NextColumn => self.assembler.next_column(),
            Action::Carry(value, slot) => {
                let register = self.fetch(value, &[]);
                self.assembler.store_slot(slot, register);
                self.note_read(&[value]);
            }
        }
    }

    fn make_of_two(&mut self, value: Wire, inputs: &[Wire]) -> usize {
        let (Some(gate), &[a, b]) = (self.network.gate_at(value.node), inputs) else {
            let register = self.vacate(&[]);
            self.assembler.all_ones(register);
            return register;
        };
        // Only an instruction's last operand may lie in memory, and the first is the one that `AndNot` inverts.
        let (first, last) =
            if gate.op == Op::AndNot || self.register_of(a).is_none() { (b, a) } else { (a, b) };
        let first = self.fetch(first, inputs);
        let last = self.operand(last);
        self.note_read(inputs);
        let register = self.vacate(&[]);
        self.assembler.gate_of_two(gate.op, register, first, last);
        register
    }

    /// The instruction overwrites its first operand, so that is best a value which nothing else needs.
    fn make_of_three(&mut self, value: Wire, inputs: &[Wire]) -> usize {
        let is_last_use = |wire: &Wire| self.register_of(*wire).is_some() && self.readers[wire].len() == 1;
        let mut sorted = inputs.to_vec();
        sorted.sort_by_key(|wire| (!is_last_use(wire), self.register_of(*wire).is_none()));
        let reused = sorted.first().filter(|wire| is_last_use(wire)).and_then(|&wire| self.register_of(wire));
        let mut operands = [None; 3];
        for (operand, &wire) in operands.iter_mut().rev().zip(sorted.iter().rev()) {
            *operand = Some(wire);
        }
        let second = operands[1].map(|wire| self.fetch(wire, inputs));
        let register = reused.unwrap_or_else(|| self.vacate(inputs));
        if let (None, Some(first)) = (reused, operands[0]) {
            self.assembler.copy(register, self.operand(first));
        }
        let third = operands[2].map_or(Operand::Register(register), |wire| self.operand(wire));
        let table = ternary::table(self.network, value, operands);
        self.assembler.gate_of_three(table, register, second.unwrap_or(register), third);
        self.note_read(inputs);
        register
    }

    fn register_of(&self, value: Wire) -> Option<usize> {
        self.held.iter().position(|&held| held == Some(value))
    }

    fn operand(&self, value: Wire) -> Operand {
        self.register_of(value).map_or_else(|| Operand::Slot(self.slot_of[&value]), Operand::Register)
    }

    /// Brings `value` into a register, and leaves the `spared` values in their registers.
    fn fetch(&mut self, value: Wire, spared: &[Wire]) -> usize {
        self.register_of(value).unwrap_or_else(|| {
            let register = self.vacate(spared);
            self.assembler.copy(register, self.operand(value));
            self.held[register] = Some(value);
            register
        })
    }

    /// A register that may be overwritten.
    fn vacate(&mut self, spared: &[Wire]) -> usize {
        let next_read = |held: Option<Wire>| match held {
            None => usize::MAX,
            Some(value) if spared.contains(&value) => 0,
            Some(value) => self.readers[&value].last().map_or(usize::MAX, |index| index + 1),
        };
        let register =
            (0..self.held.len()).max_by_key(|&register| next_read(self.held[register])).unwrap_or(0);
        if let Some(value) = self.held[register].take().filter(|value| !self.slot_of.contains_key(value)) {
            self.assembler.store_slot(self.slots, register);
            self.slot_of.insert(value, self.slots);
            self.slots += 1;
        }
        register
    }

    /// Frees the registers of those `values` that have now been read for the last time.
    fn note_read(&mut self, values: &[Wire]) {
        for &value in values {
            let readers = self.readers.entry(value).or_default();
            readers.pop();
            if readers.is_empty()
                && let Some(register) = self.register_of(value)
            {
                self.held[register] = None;
            }
        }
    }
}
