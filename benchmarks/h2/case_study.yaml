title: "H2: energy levels by iterative phase estimation"
text: >-
  The STO-3G Hamiltonian at 73.48 pm comes through OpenFermion's Jordan-Wigner transform. Its
  evolution has 4 Trotter steps, and one ancilla reads 12 bits of its phase while the orbitals are
  kept. Energies are electronic, in hartree.
tables:
  h2_energies: >-
    Table 2. Each row is a peak of the estimates: its likeliest energy, the probability of an
    estimate within 1.6 mHa of the level, and the level from exact diagonalisation. 0110 and 1001
    are equal mixtures of E1 and E2; the paper lists E2 alone. The paper's figures are not
    energies. They fit the 9-bit phase (E/2 - theta)/2 pi, shown as rescaled, where theta is a
    quarter of the sum of Coulomb minus exchange integrals over the six pairs of spin orbitals.
  h2_trotter: The error of each level by Trotter steps
  h2_bits: The estimates by phase bits
figures:
  h2_trotter: >-
    Convergence in Trotter steps, from the eigenphases of the gate-level step. E1 and E2 have no
    Trotter error, and the errors of G and E3 are equal and opposite.
  h2_bits: Convergence in phase bits, for the likeliest estimate near each level.
