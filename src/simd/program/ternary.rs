//! Covers a network with gates of three inputs, which AVX-512 has.

use super::network::{Network, ONES, ROWS, Wire};

/// For each node, up to three wires from which one gate makes it.
pub(super) fn inputs_of_nodes(network: &Network) -> Vec<Vec<Wire>> {
    let mut readers = vec![0u32; network.node_count()];
    for input in network.gates.iter().flat_map(|gate| gate.inputs) {
        readers[input.node] += 1;
    }
    // A node's cost is its own gate, and its share of those that it reads.
    let mut costs = vec![0f32; network.node_count()];
    let mut chosen = vec![];
    let mut choices: Vec<Vec<Vec<Wire>>> = vec![];
    for node in 0..network.node_count() {
        let mut own = vec![];
        if let Some(gate) = network.gate_at(node) {
            let [of_a, of_b] = gate.inputs.map(|wire| &choices[wire.node]);
            let joined = of_a.iter().flat_map(|a| of_b.iter().map(move |b| join([a, b], gate.inputs)));
            own.extend(joined.filter(|wires| wires.len() <= 3));
            own.sort_unstable();
            own.dedup();
        }
        let share = |wire: &Wire| costs[wire.node] / readers[wire.node] as f32;
        let priced = own.iter().map(|wires| (1.0 + wires.iter().map(share).sum::<f32>(), wires.clone()));
        let (cost, wires) = priced.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or_default();
        costs[node] = cost;
        chosen.push(wires);
        own.push(if node == ONES { vec![] } else { vec![Wire { node, column: 0 }] });
        choices.push(own);
    }
    chosen
}

/// All wires that the two `inputs` of a gate are made from.
fn join(choices: [&Vec<Wire>; 2], inputs: [Wire; 2]) -> Vec<Wire> {
    let moved = choices
        .into_iter()
        .zip(inputs)
        .flat_map(|(wires, input)| wires.iter().map(move |wire| wire.moved(input.column)));
    let mut wires: Vec<_> = moved.collect();
    wires.sort_unstable();
    wires.dedup();
    wires
}

/// The truth table of `wire`, as [`Vector::ternary`](crate::simd::Vector::ternary) has it, from these `operands`.
pub(super) fn table(network: &Network, wire: Wire, operands: [Option<Wire>; 3]) -> u8 {
    if let Some(index) = operands.iter().position(|&operand| operand == Some(wire)) {
        return [0xf0, 0xcc, 0xaa][index];
    }
    assert!(wire.node >= ROWS, "the operands stand between a gate and the rows");
    network.gate_at(wire.node).map_or(0xff, |gate| {
        let [a, b] = gate.inputs.map(|input| table(network, input.moved(wire.column), operands).into());
        gate.op.apply(a, b) as u8
    })
}
