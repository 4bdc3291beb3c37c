# The mistakes that the QDB paper names. Each is the first explicit-style mutant that the operator
# makes in the subroutine, among those whose new text contains `writes`.
wrong_coefficient:
  about: The XXYY term of the Hamiltonian has the wrong sign (section 3.1).
  benchmark: h2
  subroutine: hamiltonian
  operator: wrong_coefficient
  writes: coefficients[11] *= -1
wrong_electron_assignment:
  about: The ground state's electrons are placed from the wrong end (section 3.2).
  benchmark: h2
  operator: wrong_assignment
  writes: '"G": (0, 0, 1, 1)'
flipped_angles:
  about: The controlled rotation has its angles flipped (Table 4).
  benchmark: shor
  subroutine: cphase
  operator: flipped_angles
adder_index:
  about: The adder rotates the qubit below the right one (Listing 1).
  benchmark: shor
  subroutine: add
  operator: index_slip
  writes: b[b_index - 1]
adder_shift:
  about: The adder shifts its constant one place too far (Listing 1).
  benchmark: shor
  subroutine: add
  operator: shift_slip
  writes: a_index + 1
adder_endianness:
  about: The adder takes its register as big endian (Listing 1).
  benchmark: shor
  subroutine: add
  operator: endianness_slip
  writes: b[-1 - b_index]
adder_angle:
  about: The adder's power of two is one too high (Listing 1).
  benchmark: shor
  subroutine: add
  operator: angle_slip
  writes: b_index - a_index + 1
wrong_inverse:
  about: The first modular inverse is 12, not 13 (Table 6).
  benchmark: shor
  subroutine: multipliers
  operator: wrong_table_entry
  writes: inverses[0] -= 1
ancilla_left_entangled:
  about: The oracle never undoes its squaring (section 4.5).
  benchmark: grover
  subroutine: oracle
  operator: left_entangled
ancilla_measured:
  about: The square is measured while it is entangled with the root (section 4.5).
  benchmark: grover
  subroutine: oracle
  operator: measured_ancilla
ancilla_reinitialised:
  about: The multiplier resets its scratch register in place of uncomputing it (section 4.5).
  benchmark: shor
  subroutine: multiply
  operator: reset_ancilla
  writes: scratch
ancilla_reused:
  about: Phase estimation uses its probe again without a reset (section 4.5).
  benchmark: h2
  subroutine: estimate_phase
  operator: reused_ancilla
  writes: pass
unreversed_loop:
  about: The Toffoli ladder is undone in forward order (Table 7, row 5).
  benchmark: grover
  subroutine: negate_all_ones
  operator: unreversed_loop
unreversed_order:
  about: The reflection is undone with H before X (Table 7, row 6).
  benchmark: grover
  subroutine: reflect
  operator: unreversed_order
unreversed_sign:
  about: The inverse Fourier transform keeps the forward angles (section 5.1).
  benchmark: shor
  subroutine: inverse_qft
  operator: unreversed_sign
dropped_control:
  about: The doubly controlled rotation lacks its first control (section 5.3).
  benchmark: shor
  subroutine: rotate
  operator: dropped_control
  writes: qc.cp(angle, ctrls[1], target)
misplaced_control:
  about: The ladder's first Toffoli has a control and its target exchanged (Table 7, row 3).
  benchmark: grover
  subroutine: negate_all_ones
  operator: misplaced_control
